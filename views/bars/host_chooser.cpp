#include "views/bars/host_chooser.h"

#include "engine/errors.h"
#include "views/bars/host_dialog.h"
#include "views/theme/theme.h"

#include <QMenu>

namespace opscope::views {
namespace {

constexpr int kWidestName = 110;
constexpr int kWidestEntry = 420;

QString describe(const RemoteHost& host) {
    return toQt(host.launcher.empty() ? host.name : host.name + ", through " + host.launcher);
}

} // namespace

QStringList hostFlags(const std::optional<RemoteHost>& host) {
    QStringList flags;
    if (host) {
        flags += "--host=" + toQt(host->name);
    }
    if (host && !host->launcher.empty()) {
        flags += "--launcher=" + toQt(host->launcher);
    }
    return flags;
}

HostChooser::HostChooser() : MenuChip("runOn", tr("Run on")) {
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &HostChooser::fillMenu);
    choose(std::nullopt);
}

void HostChooser::fillMenu() {
    menu()->clear();
    const auto addPlace = [this](const QString& text, const std::optional<RemoteHost>& host) {
        QAction* action = menu()->addAction(text, this, [this, host] { choose(host); });
        action->setCheckable(true);
        action->setChecked(host == m_host);
    };
    addPlace(tr("This machine"), std::nullopt);
    try {
        for (const RemoteHost& host : knownHosts()) {
            addPlace(menuText(*menu(), describe(host), kWidestEntry, Qt::ElideRight), host);
        }
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
    }
    menu()->addSeparator();
    menu()->addAction(tr("Add a host…"), this, [this] { edit({}); });
    if (m_host) {
        const QString name = menuText(*menu(), toQt(m_host->name), kWidestEntry, Qt::ElideRight);
        menu()->addAction(tr("Change %1…").arg(name), this, [this, host = *m_host] { edit(host); });
        menu()->addAction(tr("Forget %1").arg(name), this, &HostChooser::forget);
    }
}

void HostChooser::choose(std::optional<RemoteHost> host) {
    m_host = std::move(host);
    setText(m_host ? tr("on %1").arg(menuText(*this, toQt(m_host->name), kWidestName, Qt::ElideRight)) : tr("Run on"));
    setToolTip(plainToolTip(m_host ? tr("Runs are measured on %1").arg(describe(*m_host))
                                   : tr("Runs are measured on this machine. Choose another, which your ssh reaches.")));
    setOn(m_host.has_value());
    emit chosen();
}

void HostChooser::edit(const RemoteHost& start) {
    auto* dialog = new HostDialog(start, window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { choose(dialog->host()); });
    dialog->open();
}

void HostChooser::forget() {
    try {
        forgetHost(m_host.value_or(RemoteHost()).name);
        choose(std::nullopt);
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
    }
}

} // namespace opscope::views
