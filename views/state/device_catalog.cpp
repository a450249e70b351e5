#include "views/state/device_catalog.h"

#include "engine/devices/host_device.h"
#include "engine/execute/strategy.h"
#include "engine/measure/point_names.h"
#include "views/state/worker_message.h"
#include "views/theme/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace opscope::views {
namespace {

ListedDevice host() {
    ListedDevice device{.name = toQt(kHostDeviceName)};
    for (const StrategyInfo& strategy : strategies()) {
        if (strategy.appliesOnHost) {
            device.strategies += toQt(strategy.name);
        }
    }
    return device;
}

ListedDevice deviceFrom(const QJsonObject& entry) {
    const QString name = entry["name"].toString();
    const std::string label = deviceLabel(name.toStdString(), entry["kind"].toString().toStdString());
    return {name, toQt(label) + ": " + entry["model"].toString(), entry["strategies"].toVariant().toStringList()};
}

} // namespace

DeviceCatalog::DeviceCatalog(const QString& program, const QStringList& hostFlags, QObject* parent)
    : QObject(parent), m_process(new QProcess(this)), m_devices{host()} {
    connect(m_process, &QProcess::finished, this, &DeviceCatalog::readAnswer);
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            readAnswer();
        }
    });
    m_process->start(program, QStringList{"devices", "--json"} + hostFlags);
}

DeviceCatalog::~DeviceCatalog() {
    m_process->disconnect(this);
    m_process->kill();
    m_process->waitForFinished();
}

QString DeviceCatalog::program() const {
    return m_process->program();
}

QStringList DeviceCatalog::names() const {
    QStringList names;
    for (const ListedDevice& device : m_devices) {
        names += device.name;
    }
    return names;
}

void DeviceCatalog::readAnswer() {
    // A driver may print lines of its own first.
    const QByteArray printed = m_process->isReadable() ? m_process->readAllStandardOutput().trimmed() : QByteArray();
    const QJsonObject answer = QJsonDocument::fromJson(printed.mid(printed.lastIndexOf('\n') + 1)).object();
    const QJsonArray devices = answer["devices"].toArray();
    if (devices.isEmpty()) {
        m_shortfalls += tr("Accelerators could not be listed. Run `opscope-cli devices` to see why.");
        const QString said = takeLastMessage(*m_process);
        m_failure = said.isEmpty() ? m_shortfalls.back() : said;
    } else {
        m_devices.clear();
    }
    for (const auto& entry : devices) {
        m_devices.push_back(deviceFrom(entry.toObject()));
    }
    for (const auto& entry : answer["unavailable"].toArray()) {
        const QJsonObject backend = entry.toObject();
        m_shortfalls += tr("%1 is unavailable: %2").arg(backend["backend"].toString(), backend["reason"].toString());
    }
    m_isComplete = true;
    emit completed();
}

} // namespace opscope::views
