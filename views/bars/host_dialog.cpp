#include "views/bars/host_dialog.h"

#include "engine/errors.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace opscope::views {
namespace {

constexpr int kWidth = 500;

QLineEdit* addField(QFormLayout& form, const char* name, const QString& label, const std::string& text,
                    const QString& hint) {
    auto* field = new QLineEdit(toQt(text));
    field->setObjectName(name);
    field->setPlaceholderText(hint);
    form.addRow(label, field);
    return field;
}

} // namespace

HostDialog::HostDialog(const RemoteHost& start, QWidget* parent) : QDialog(parent), m_problem(plainLabel({}, "fault")) {
    setWindowTitle(tr("Run on another machine"));
    setMinimumWidth(kWidth);
    auto* form = new QFormLayout(this);
    form->setContentsMargins(18, 16, 18, 14);
    form->setSpacing(10);
    QLabel* note =
        plainLabel(tr("Opscope uses your own ssh and its configuration, and copies itself over the first time. It "
                      "keeps no password, so the login needs a key, an agent or an open shared connection."),
                   "muted");
    note->setWordWrap(true);
    form->addRow(note);
    m_name = addField(*form, "host name", tr("&Host"), start.name, tr("user@server, or a Host of ~/.ssh/config"));
    m_launcher = addField(*form, "launcher", tr("&Launcher"), start.launcher, tr("none, or such as srun --gres=gpu:1"));
    m_python =
        addField(*form, "host python", tr("&Python there"), start.python, tr("python3, or an environment's folder"));
    m_problem->setWordWrap(true);
    m_problem->hide();
    form->addRow(m_problem);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(tr("Connect"), QDialogButtonBox::AcceptRole)->setProperty("role", "primary");
    connect(buttons, &QDialogButtonBox::accepted, this, &HostDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    form->addRow(buttons);
}

RemoteHost HostDialog::host() const {
    const auto textOf = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
    return {textOf(m_name), textOf(m_launcher), textOf(m_python)};
}

void HostDialog::accept() {
    try {
        checkHost(host());
        rememberHost(host());
        QDialog::accept();
    } catch (const Error& error) {
        m_problem->setText(toQt(error.what()));
        m_problem->show();
    }
}

} // namespace opscope::views
