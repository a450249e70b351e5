#pragma once

#include "engine/store/session.h"
#include "views/results/result_view.h"

namespace opscope::views {

class HistoryPlot;

/// The selected point across all sessions of the workload.
class HistoryView : public ResultView {
public:
    HistoryView(Document& document, Results& results);

protected:
    QString present() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    void describeMarked();
    /// The marked entry and that of the session on show, or the one before if they are the same. The older is first.
    std::pair<std::size_t, std::size_t> entriesToCompare() const;
    void openMarked();
    void compareMarked();

    HistoryPlot* m_plot;
    QComboBox* m_spacing;
    QLabel* m_details;
    QPushButton* m_open;
    QPushButton* m_compare;
    /// Of the session on show.
    std::size_t m_ownEntry = 0;
    /// The point whose history the plot holds, while the database is not known to have changed.
    std::optional<PointId> m_read;
};

} // namespace opscope::views
