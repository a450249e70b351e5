#include "views/state/run_place.h"

#include "views/theme/text.h"

namespace opscope::views {

RunPlace::RunPlace(const QString& program) : m_localDevices(program) {
    connect(&m_localDevices, &DeviceCatalog::completed, this, [this] {
        if (!m_host) {
            emit devicesChanged();
        }
    });
}

void RunPlace::moveTo(std::optional<RemoteHost> host) {
    m_host = std::move(host);
    m_hostDevices = m_host ? std::make_unique<DeviceCatalog>(m_localDevices.program(), flags()) : nullptr;
    if (m_hostDevices) {
        connect(m_hostDevices.get(), &DeviceCatalog::completed, this, [this] {
            emit devicesChanged();
            if (!devices().failure().isEmpty()) {
                emit failed(devices().failure());
            }
        });
    }
    emit moved();
    emit devicesChanged();
}

QStringList RunPlace::flags() const {
    if (!m_host) {
        return {};
    }
    // Without the flag, the host would get whichever launcher a terminal has given it meanwhile.
    const QStringList launcher =
        m_host->launcher.empty() ? QStringList{"--launcher", ""} : QStringList{"--launcher=" + toQt(m_host->launcher)};
    return QStringList{"--host=" + toQt(m_host->name)} + launcher;
}

} // namespace opscope::views
