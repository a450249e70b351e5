#pragma once

#include "views/compare/compare_state.h"
#include "views/compare/session_lists.h"
#include "views/results/result_view.h"

class QTabBar;

namespace opscope::views {

class ComparePlots;
class DifferencesTable;
class OpChangesTable;
class PairsTable;

/// Sessions against a baseline: their plots, a verdict for each point, the chosen point op by op, and what differs.
class CompareView : public ResultView {
public:
    CompareView(Document& document, Results& results);

    /// Has the canvas draw the chosen pair's difference, as it does while the view is in sight. Throws an Error if
    /// nothing is compared.
    void showOnCanvas();

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// In the order of their tabs.
    enum class Page : std::uint8_t { All, Plots, Points, Ops, Differences };

    void arrange();
    void connectPages();
    void followSession();
    void choosePair(PairPlace pair);
    void rerun();

    QString whyEmpty() const;
    QString tally() const;
    QString opsNote() const;
    void presentPlots();
    void presentOps();
    void presentRerun();
    Page page() const;
    void showPages();

    CompareState m_state;
    SessionLists m_lists;
    QTabBar* m_tabs;
    /// Until then, the page follows the room and the sessions.
    bool m_isPageChosen = false;
    std::optional<SessionId> m_shownSession;
    QLabel* m_tally;
    QPushButton* m_rerun;

    QWidget* m_plotsPage;
    ComparePlots* m_plots;
    QComboBox* m_axis;
    QComboBox* m_slice;
    PairsTable* m_pairs;
    QWidget* m_opsPage;
    QComboBox* m_pair;
    QLabel* m_outcome;
    OpChangesTable* m_ops;
    DifferencesTable* m_differences;
    QWidget* m_upper;
    QWidget* m_lower;
};

} // namespace opscope::views
