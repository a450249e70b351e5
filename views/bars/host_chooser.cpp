#include "views/bars/host_chooser.h"

#include "engine/errors.h"
#include "views/bars/host_dialog.h"
#include "views/state/run_place.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QMenu>

namespace opscope::views {
namespace {

constexpr int kWidestName = 110;
constexpr int kWidestEntry = 420;

QString describe(const RemoteHost& host) {
    return toQt(host.launcher.empty() ? host.name : host.name + ", through " + host.launcher);
}

} // namespace

HostChooser::HostChooser(RunPlace& place) : MenuChip("runOn", tr("Run on")), m_place(place) {
    setMenu(new QMenu(this));
    connect(menu(), &QMenu::aboutToShow, this, &HostChooser::fillMenu);
    connect(&place, &RunPlace::moved, this, &HostChooser::showPlace);
    showPlace();
}

void HostChooser::fillMenu() {
    menu()->clear();
    const auto addPlace = [this](const QString& text, const std::optional<RemoteHost>& host) {
        QAction* action = menu()->addAction(text, this, [this, host] { m_place.moveTo(host); });
        action->setCheckable(true);
        action->setChecked(host == m_place.host());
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
    if (const std::optional<RemoteHost>& chosen = m_place.host()) {
        const QString name = menuText(*menu(), toQt(chosen->name), kWidestEntry, Qt::ElideRight);
        menu()->addAction(tr("Change %1…").arg(name), this, [this, host = *chosen] { edit(host); });
        menu()->addAction(tr("Forget %1").arg(name), this, &HostChooser::forget);
    }
}

void HostChooser::showPlace() {
    const std::optional<RemoteHost>& chosen = m_place.host();
    setText(chosen ? tr("on %1").arg(menuText(*this, toQt(chosen->name), kWidestName, Qt::ElideRight)) : tr("Run on"));
    setToolTip(plainToolTip(chosen ? tr("Runs are measured on %1").arg(describe(*chosen))
                                   : tr("Runs are measured on this machine. Choose another, which your ssh reaches.")));
    setOn(chosen.has_value());
}

void HostChooser::edit(const RemoteHost& start) {
    auto* dialog = new HostDialog(start, window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { m_place.moveTo(dialog->host()); });
    dialog->open();
}

void HostChooser::forget() {
    try {
        forgetHost(m_place.host().value_or(RemoteHost()).name);
        m_place.moveTo(std::nullopt);
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
    }
}

} // namespace opscope::views
