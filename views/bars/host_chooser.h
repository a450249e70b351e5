#pragma once

#include "engine/remote/hosts.h"
#include "views/bars/menu_chip.h"

namespace opscope::views {

/// The flags of opscope-cli that reach the host, without its Python. None for this machine.
QStringList hostFlags(const std::optional<RemoteHost>& host);

/// A chip whose menu says where a run is measured: on this machine, or on a host that the user has named.
class HostChooser : public MenuChip {
    Q_OBJECT

public:
    HostChooser();

    /// Nothing for this machine.
    const std::optional<RemoteHost>& host() const { return m_host; }

signals:
    /// Also if it is the same as before, which is how to try a host again.
    void chosen();
    void failed(const QString& message);

private:
    void fillMenu();
    void choose(std::optional<RemoteHost> host);
    void edit(const RemoteHost& start);
    void forget();

    std::optional<RemoteHost> m_host;
};

} // namespace opscope::views
