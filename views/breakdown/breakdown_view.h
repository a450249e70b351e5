#pragma once

#include "engine/analysis/breakdown.h"
#include "views/results/result_view.h"

namespace opscope::views {

class KindKey;
class SamplesPlot;
class StackBars;

/// The parts of the selected point's time beside those of its neighbours, and its raw samples.
class BreakdownView : public ResultView {
public:
    BreakdownView(Document& document, Results& results);

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    void arrange();
    QString presentTrace(const Point& point);
    void offerAxes();
    bool shows(const char* panel) const;

    StackBars* m_sizes;
    StackBars* m_strategies;
    SamplesPlot* m_samples;
    KindKey* m_key;
    QLabel* m_note;
    QComboBox* m_show = nullptr;
    QComboBox* m_scale = nullptr;
    QComboBox* m_axis = nullptr;
    /// Without the lists that are not on show. For a trace, its two lists take the places of these.
    Breakdown m_breakdown;
};

} // namespace opscope::views
