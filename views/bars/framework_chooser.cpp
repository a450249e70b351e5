#include "views/bars/framework_chooser.h"

#include "views/state/framework_catalog.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"
#include "views/theme/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QKeyEvent>
#include <QMenu>
#include <QToolTip>

namespace opscope::views {
namespace {

constexpr int kWidestEntry = 520;
constexpr int kWidestTitle = 90;

/// Stays open while entries are switched, since several are often wanted. Enter still closes it.
class ChecklistMenu : public QMenu {
public:
    using QMenu::QMenu;

protected:
    void mouseReleaseEvent(QMouseEvent* event) override {
        if (!toggle(actionAt(event->position().toPoint()))) {
            QMenu::mouseReleaseEvent(event);
        }
    }

    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Space || !toggle(activeAction())) {
            QMenu::keyPressEvent(event);
        }
    }

private:
    static bool toggle(QAction* action) {
        const bool isSwitch = action != nullptr && action->isCheckable() && action->isEnabled();
        if (isSwitch) {
            action->trigger();
        }
        return isSwitch;
    }
};

/// Both ends of a path matter.
QString plainText(const QWidget& widget, const QString& text, int width = kWidestEntry) {
    return menuText(widget, text, width, Qt::ElideMiddle);
}

} // namespace

FrameworkChooser::FrameworkChooser(FrameworkCatalog& catalog)
    : MenuChip("frameworks", tr("Python frameworks")), m_catalog(catalog) {
    setMenu(new ChecklistMenu(this));
    menu()->setToolTipsVisible(true);
    addFrameworks();
    menu()->addSeparator();
    addOwnFunction();
    menu()->addSeparator();
    addPython();
    connect(menu(), &QMenu::aboutToShow, &catalog, &FrameworkCatalog::askAgain);
    connect(&catalog, &FrameworkCatalog::changed, this, &FrameworkChooser::present);
    present();
}

QAction* FrameworkChooser::addEntry(const QString& name, const QString& text, const QString& toolTip) {
    QAction* action = menu()->addAction(text);
    action->setObjectName(name);
    action->setToolTip(plainToolTip(toolTip));
    return action;
}

const std::vector<ListedFramework>& FrameworkChooser::frameworks() const {
    return m_hostName.isEmpty() ? m_catalog.frameworks() : FrameworkCatalog::unsurveyed();
}

void FrameworkChooser::addFrameworks() {
    for (std::size_t index = 0; const ListedFramework& framework : frameworks()) {
        const Row row = m_rows.emplace_back(Row{addEntry(framework.name), addEntry("install " + framework.name)});
        row.toggle->setCheckable(true);
        row.remedy->setFont(textFont(11));
        connect(row.toggle, &QAction::triggered, this, [this, name = framework.name](bool isOn) {
            m_chosen.removeIf([&](const QString& choice) { return choice.section('/', 0, 0) == name; });
            choose(isOn ? m_chosen + QStringList{name} : m_chosen);
        });
        connect(row.remedy, &QAction::triggered, this, [this, index] {
            QApplication::clipboard()->setText(frameworks().at(index).remedy);
            QToolTip::showText(mapToGlobal(rect().bottomLeft()), tr("Copied. Paste it into a terminal."));
        });
        ++index;
    }
}

void FrameworkChooser::addOwnFunction() {
    m_function = addEntry("own function");
    m_function->setCheckable(true);
    connect(m_function, &QAction::triggered, this,
            [this](bool isOn) { m_catalog.chooseOwnFunction(isOn ? m_lastFunction : QString()); });
    const QAction* pick = addEntry("choose function", tr("Your own function…"),
                                   tr("Time a Python file that has setup(**params) and run(...), as a further series"));
    connect(pick, &QAction::triggered, this, [this] {
        const QString file = askForFile(tr("Choose a file with setup and run"), m_lastFunction, tr("Python (*.py)"));
        if (!file.isEmpty()) {
            m_lastFunction = file;
            m_catalog.chooseOwnFunction(file);
        }
    });
}

void FrameworkChooser::addPython() {
    m_status = addEntry("python status");
    m_status->setEnabled(false);
    m_status->setFont(textFont(11));
    m_choosePython =
        addEntry("choose python", tr("Python…"), tr("Choose the interpreter, such as bin/python of an environment"));
    connect(m_choosePython, &QAction::triggered, this, [this] {
        if (const QString file = askForFile(tr("Choose a Python interpreter"), m_catalog.python(), {});
            !file.isEmpty()) {
            m_catalog.choosePython(file);
            // To show what that Python has.
            QMetaObject::invokeMethod(
                this, [this] { menu()->popup(mapToGlobal(rect().bottomLeft())); }, Qt::QueuedConnection);
        }
    });
    m_activePython = addEntry("active python", tr("Use the active environment's Python"),
                              tr("The virtual or conda environment that Opscope was started in, or else python3"));
    connect(m_activePython, &QAction::triggered, this, [this] { m_catalog.choosePython({}); });
}

QString FrameworkChooser::askForFile(const QString& title, const QString& start, const QString& filter) {
    QFileDialog dialog(window(), title, start, filter);
    dialog.setFileMode(QFileDialog::ExistingFile);
    // An environment is known by the place of its link to Python, and often lies in a hidden folder.
    dialog.setOption(QFileDialog::DontResolveSymlinks);
    dialog.setFilter(dialog.filter() | QDir::Hidden);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front() : QString();
}

QStringList FrameworkChooser::choicesOf(const QString& framework) const {
    QStringList own = m_chosen;
    own.removeIf([&](const QString& choice) { return choice.section('/', 0, 0) != framework; });
    return own;
}

QStringList FrameworkChooser::choices() const {
    QStringList all;
    for (const ListedFramework& framework : frameworks()) {
        all += framework.canRun ? choicesOf(framework.name) : QStringList();
    }
    return all;
}

void FrameworkChooser::choose(const QStringList& choices) {
    m_chosen = choices;
    present();
}

void FrameworkChooser::setHostName(const QString& name) {
    m_hostName = name;
    present();
}

void FrameworkChooser::present() {
    QStringList titles;
    for (std::size_t index = 0; const ListedFramework& framework : frameworks()) {
        const Row& row = m_rows.at(index++);
        QStringList ways = framework.canRun ? choicesOf(framework.name) : QStringList();
        row.toggle->setChecked(!ways.isEmpty());
        row.toggle->setEnabled(framework.canRun);
        titles += ways.isEmpty() ? QStringList() : QStringList{framework.title};
        QString text = framework.title + ' ' + framework.version;
        if (!framework.remedy.isEmpty()) {
            text += framework.version.isEmpty() ? tr(" is not installed") : tr(" needs an upgrade");
        } else if (!ways.isEmpty() && !ways.contains(framework.name)) {
            text += tr(": only %1").arg(ways.replaceInStrings(framework.name + '/', "").join(", "));
        }
        row.toggle->setText(plainText(*menu(), text));
        row.toggle->setToolTip(
            plainToolTip(framework.canRun ? tr("Measure each way of writing the workload in %1").arg(framework.title)
                                          : framework.obstacle));
        row.remedy->setVisible(!framework.remedy.isEmpty());
        row.remedy->setText(tr("    Copy:  %1").arg(plainText(*menu(), framework.remedy)));
        row.remedy->setToolTip(plainToolTip(tr("Copy this command for a terminal:\n%1").arg(framework.remedy)));
    }
    const QString functionName = QFileInfo(m_lastFunction).fileName();
    m_function->setVisible(!m_lastFunction.isEmpty());
    m_function->setChecked(!m_catalog.ownFunction().isEmpty());
    m_function->setText(plainText(*menu(), functionName));
    m_function->setToolTip(plainToolTip(m_lastFunction));
    const bool isHere = m_hostName.isEmpty();
    const QString status = isHere ? m_catalog.status() : tr("A run skips what the Python of %1 lacks.").arg(m_hostName);
    m_status->setText(plainText(*menu(), status));
    m_status->setToolTip(plainToolTip(status));
    m_choosePython->setVisible(isHere);
    m_activePython->setVisible(isHere && !m_catalog.python().isEmpty());
    presentChip(m_function->isChecked() ? titles + QStringList{functionName} : titles);
}

void FrameworkChooser::presentChip(const QStringList& titles) {
    const QString more = titles.size() > 1 ? QString(" +%1").arg(titles.size() - 1) : QString();
    setText(titles.isEmpty() ? tr("Frameworks") : plainText(*this, titles.front(), kWidestTitle) + more);
    setToolTip(plainToolTip(titles.isEmpty() ? tr("Measure the same workload in Python frameworks, on the same plot")
                                             : tr("A run also measures %1").arg(titles.join(", "))));
    setOn(!titles.isEmpty());
    emit relabelled();
}

} // namespace opscope::views
