#pragma once

#include "engine/workload/json_value.h"

#include <QFrame>

class QAbstractButton;
class QHBoxLayout;
class QLabel;
class QPushButton;

namespace opscope::views {

class Document;
class FrameworkCatalog;
class FrameworkChooser;
class RunPlace;

/// No QButtonGroup, which would let the keyboard reach only one of them.
using Chips = QList<QAbstractButton*>;

/// The names that are switched on.
struct RunChoices {
    /// Empty if all are, which means those that apply on each device.
    QStringList strategies;
    QStringList devices;
    QStringList dataModes;
    QStringList frameworks;

    bool operator==(const RunChoices&) const = default;
};

/// Run and Stop, where to run, and what a run covers: strategies, frameworks, devices, data modes and the sweep.
class RunBar : public QFrame {
    Q_OBJECT

public:
    RunBar(const Document& document, RunPlace& place, FrameworkCatalog& frameworks);

    RunChoices choices() const;
    /// Switches on only these strategies, devices and data modes. A group that has none of them stays as it is.
    void switchTo(const RunChoices& choices);
    /// Switches on what a session was measured with, as far as the chosen machine has it.
    void adoptSettings(const JsonObject& settings);
    void setRunning(bool isRunning);

signals:
    void runPressed();
    void stopPressed();
    void sweepPressed();
    void failed(const QString& message);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void addStrategies(QHBoxLayout& row);
    void addDataModes(QHBoxLayout& row);
    void followHost();
    void addDevices();
    void colourChips();
    /// Shows the chips that make sense for the chosen devices.
    void followDevices();
    /// The sweep's text gets the width that the rest leaves.
    void fitSweep();

    const Document& m_document;
    const RunPlace& m_place;
    QPushButton* m_run;
    QPushButton* m_stop;
    QPushButton* m_sweep;
    QPushButton* m_moreDevices = nullptr;
    FrameworkChooser* m_frameworks;
    Chips m_strategies;
    Chips m_devices;
    Chips m_dataModes;
    /// Of a session that was opened before the devices were known.
    QStringList m_awaitedDevices;
    QLabel* m_strategyCaption = nullptr;
    QLabel* m_deviceCaption;
    QHBoxLayout* m_deviceRow;
    QWidget* m_dataChoice;
};

} // namespace opscope::views
