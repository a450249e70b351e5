#pragma once

#include "engine/analysis/scaling.h"

#include "views/results/result_view.h"

#include <map>

namespace opscope::views {

class ScalingPlots;

/// The plots of the session on show, and the choices that shape them.
class ScalingView : public ResultView {
public:
    ScalingView(Document& document, Results& results);

protected:
    QString present() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    void offerSlices(const Sweep& sweep);
    void offerStrategies(const Session* session);
    Measure overhead() const;

    SweepSlice m_slice;
    Sweep m_offeredSweep;
    bool m_hasChosenStrategy = false;

    ScalingPlots* m_plots;
    QComboBox* m_measure;
    QComboBox* m_axis;
    std::map<std::string, QComboBox*> m_fixed;
    QComboBox* m_strategy;
};

} // namespace opscope::views
