#pragma once

#include "engine/remote/hosts.h"
#include "views/state/device_catalog.h"

#include <memory>

namespace opscope::views {

/// The machine on which the window measures, and its devices.
class RunPlace : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli. It starts as this machine.
    explicit RunPlace(const QString& program);

    /// Nothing for this machine.
    const std::optional<RemoteHost>& host() const { return m_host; }
    /// The same host is asked again.
    void moveTo(std::optional<RemoteHost> host);
    const DeviceCatalog& devices() const { return m_hostDevices ? *m_hostDevices : m_localDevices; }
    /// Those of opscope-cli that reach it. The host's Python follows from its name.
    QStringList flags() const;

signals:
    /// `devicesChanged` follows.
    void moved();
    void devicesChanged();
    void failed(const QString& message);

private:
    std::optional<RemoteHost> m_host;
    DeviceCatalog m_localDevices;
    std::unique_ptr<DeviceCatalog> m_hostDevices;
};

} // namespace opscope::views
