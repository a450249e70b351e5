#pragma once

#include "engine/remote/hosts.h"
#include "views/bars/menu_chip.h"

namespace opscope::views {

class RunPlace;

/// A chip whose menu says where a run is measured: on this machine, or on a host that the user has named.
class HostChooser : public MenuChip {
    Q_OBJECT

public:
    explicit HostChooser(RunPlace& place);

signals:
    void failed(const QString& message);

private:
    void fillMenu();
    void showPlace();
    void edit(const RemoteHost& start);
    void forget();

    RunPlace& m_place;
};

} // namespace opscope::views
