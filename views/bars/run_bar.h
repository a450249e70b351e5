#pragma once

#include <QFrame>

class QButtonGroup;
class QPushButton;

namespace opscope::views {

class Document;

/// Run and Stop, and what a run covers: strategies, devices and the sweep.
class RunBar : public QFrame {
    Q_OBJECT

public:
    explicit RunBar(const Document& document, QWidget* parent = nullptr);

    /// The names that are switched on. There is always at least one.
    QStringList chosenStrategies() const;
    QStringList chosenDevices() const;
    void setRunning(bool isRunning);

signals:
    void runPressed();
    void stopPressed();
    void sweepPressed();

private:
    QPushButton* m_run;
    QPushButton* m_stop;
    QButtonGroup* m_strategies;
    QButtonGroup* m_devices;
};

} // namespace opscope::views
