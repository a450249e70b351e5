#pragma once

#include "engine/analysis/scaling.h"

#include <QWidget>

#include <map>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QPushButton;
class QStackedLayout;

namespace opscope::views {

class Results;
class ScalingPlots;

/// The plots of the session on show, and the choices that shape them.
class ScalingView : public QWidget {
    Q_OBJECT

public:
    explicit ScalingView(Results& results, QWidget* parent = nullptr);

    /// A strip for the caller to place, with the measure and Export.
    QWidget* controls() const { return m_controls; }
    /// Asks for a file, and writes the plots to it.
    void exportPlots();

signals:
    void failed(const QString& reason);

private:
    void refresh();
    void offerSlices(const Sweep& sweep);
    void offerStrategies(const Session* session);
    Measure overhead() const;

    Results& m_results;
    SweepSlice m_slice;
    Sweep m_offeredSweep;
    bool m_hasChosenStrategy = false;

    ScalingPlots* m_plots;
    QLabel* m_empty;
    QStackedLayout* m_pages;
    QWidget* m_controls;
    QHBoxLayout* m_sliceChoices;
    QComboBox* m_axis;
    std::map<std::string, QComboBox*> m_fixed;
    QComboBox* m_strategy;
    QComboBox* m_measure;
    QPushButton* m_export;
};

} // namespace opscope::views
