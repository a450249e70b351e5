#pragma once

#include "engine/analysis/cost_fit.h"
#include "engine/analysis/iterations.h"
#include "views/results/result_view.h"
#include "views/scaling/scaling_plots.h"
#include "views/scaling/slice_lists.h"

namespace opscope::views {

class CostsTable;
class WinnerPlot;

/// How the session's series change along its sweep: as curves, as fitted costs, or as a map of the fastest.
class ScalingView : public ResultView {
public:
    ScalingView(Document& document, Results& results);

protected:
    QString present() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    /// In the order of the list and of the pages.
    enum class Page : std::uint8_t { Curves, Costs, Winners };

    Page page() const;
    void addPages();
    void followSession(const Session& session, const Point& point);
    void presentCurves();
    QString presentCosts();
    QString presentWinners();
    void offerSeries();
    void offerFrameworks(QMenu& menu);
    void toggleSeries(const QStringList& labels);

    QComboBox* m_show;
    QPushButton* m_series;
    QComboBox* m_left;
    QComboBox* m_right;
    SliceLists m_lists;
    QStackedLayout* m_stack = nullptr;
    ScalingPlots* m_plots;
    CostsTable* m_costsTable;
    QLabel* m_costsNote;
    WinnerPlot* m_winners;

    std::optional<SessionId> m_session;
    PlotChoices m_choices;
    bool m_isLeftChosen = false;
    IterationCounts m_iterations;
    Scaling m_scaling;
    std::vector<SeriesCosts> m_costs;
};

} // namespace opscope::views
