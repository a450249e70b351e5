#pragma once

#include <QObject>
#include <QStringList>

#include <vector>

class QProcess;

namespace opscope::views {

struct ListedDevice {
    QString name;
    /// Its model, and whether it runs on the processor.
    QString description;
    QStringList strategies;
};

/// The machine's devices. Drivers are slow to load and can crash, so the window asks opscope-cli and loads none itself.
class DeviceCatalog : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli, and `hostFlags` make it ask another machine.
    explicit DeviceCatalog(const QString& program, const QStringList& hostFlags = {}, QObject* parent = nullptr);
    ~DeviceCatalog() override;

    /// The host comes first, and is alone until the answer is in.
    const std::vector<ListedDevice>& devices() const { return m_devices; }
    QStringList names() const;
    /// Why there are no more, a line for each back end.
    const QStringList& shortfalls() const { return m_shortfalls; }
    bool isComplete() const { return m_isComplete; }
    /// What opscope-cli said in place of an answer.
    const QString& failure() const { return m_failure; }
    QString program() const;

signals:
    void completed();

private:
    void readAnswer();

    QProcess* m_process;
    std::vector<ListedDevice> m_devices;
    QStringList m_shortfalls;
    QString m_failure;
    bool m_isComplete = false;
};

} // namespace opscope::views
