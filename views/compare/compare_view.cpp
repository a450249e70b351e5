#include "views/compare/compare_view.h"

#include "engine/analysis/comparison_tables.h"
#include "engine/analysis/conditions.h"
#include "views/compare/compare_plots.h"
#include "views/compare/compare_tables.h"
#include "views/results/choices.h"
#include "views/results/compact_list.h"
#include "views/results/line_label.h"
#include "views/results/picture.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QTabBar>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

/// From this size on, all pages are shown together.
constexpr QSize kRoomySize(1200, 520);
constexpr int kExportedPlotsHeight = 380;

QComboBox* listNamed(const QString& name, const QString& meaning) {
    auto* list = new CompactList;
    list->setObjectName(name);
    list->setAccessibleName(meaning);
    list->setToolTip(meaning);
    return list;
}

/// Each widget comes with its stretch.
QWidget* boxOf(QBoxLayout::Direction direction, int spacing, std::initializer_list<std::pair<QWidget*, int>> widgets) {
    auto* box = new QWidget;
    auto* layout = new QBoxLayout(direction, box);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    for (const auto& [widget, stretch] : widgets) {
        layout->addWidget(widget, stretch);
    }
    return box;
}

qsizetype inconclusiveIn(const Comparison& comparison) {
    return std::ranges::count(comparison.points, Verdict::Inconclusive, &ComparedPoint::verdict);
}

} // namespace

CompareView::CompareView(Document& document, Results& results)
    : ResultView(document, results), m_state(results),
      m_lists(
          m_state, results.compared(),
          [this](const QString& name, const QString& meaning) { return addList(name, meaning); },
          [this](QWidget* control) { addControl(control); }),
      m_tabs(new QTabBar), m_tally(new LineLabel("tally")), m_rerun(quietButton("rerun", {}, {})),
      m_plots(new ComparePlots), m_axis(listNamed("axis", tr("The parameter along the plots"))),
      m_slice(listNamed("slice", tr("The values of the other swept parameters"))), m_pairs(new PairsTable),
      m_pair(listNamed("pair", tr("The point whose ops are compared"))), m_outcome(new LineLabel("outcome")),
      m_ops(new OpChangesTable), m_differences(new DifferencesTable) {
    arrange();
    connectPages();
    connect(&results, &Results::sessionChanged, this, &CompareView::followSession);
    connect(&results.compared(), &ComparedSessions::changed, this, [this] {
        m_state.forget();
        refresh();
    });
    connect(&results.compared(), &ComparedSessions::viewWanted, this, [this] { m_state.setSeries({}, {}); });
}

void CompareView::arrange() {
    m_tabs->setObjectName("show");
    m_tabs->setAccessibleName(tr("The part of the comparison to show"));
    m_tabs->setExpanding(false);
    m_tabs->setUsesScrollButtons(false);
    for (const auto& [name, title] : {std::pair{"all", tr("All")},
                                      {"plots", tr("Plots")},
                                      {"points", tr("Points")},
                                      {"ops", tr("Op by op")},
                                      {"differences", tr("What differs")}}) {
        m_tabs->setTabData(m_tabs->addTab(title), name);
    }
    constexpr auto kAcross = QBoxLayout::LeftToRight;
    constexpr auto kDown = QBoxLayout::TopToBottom;
    m_plotsPage =
        boxOf(kDown, 0, {{m_plots, 1}, {boxOf(kAcross, 6, {{m_axis, 0}, {m_slice, 0}, {new QWidget, 1}}), 0}});
    m_opsPage = boxOf(kDown, 2, {{boxOf(kAcross, 8, {{m_pair, 0}, {m_outcome, 1}}), 0}, {m_ops, 1}});
    m_upper = boxOf(kAcross, 16, {{m_plotsPage, 5}, {m_differences, 3}});
    m_lower = boxOf(kAcross, 16, {{m_pairs, 5}, {m_opsPage, 4}});
    QWidget* content = boxOf(
        kDown, 4, {{boxOf(kAcross, 14, {{m_tabs, 0}, {m_tally, 1}, {m_rerun, 0}}), 0}, {m_upper, 1}, {m_lower, 1}});
    content->layout()->setContentsMargins(10, 0, 10, 4);
    // However many pages are shown, they must not push the window past the screen.
    content->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setContent(content);
    // Tab follows the page, whatever order its parts were made in.
    QWidget* last = m_tabs;
    for (QWidget* next :
         std::initializer_list<QWidget*>{m_rerun, m_plots, m_axis, m_slice, m_differences, m_pairs, m_pair, m_ops}) {
        setTabOrder(std::exchange(last, next), next);
    }
}

void CompareView::connectPages() {
    connect(m_tabs, &QTabBar::currentChanged, this, [this] {
        m_isPageChosen = true;
        showPages();
    });
    connect(m_rerun, &QPushButton::clicked, this, &CompareView::rerun);
    connect(m_plots, &ComparePlots::pairChosen, this, &CompareView::choosePair);
    connect(m_axis, &QComboBox::activated, this, &CompareView::refresh, Qt::QueuedConnection);
    connect(m_slice, &QComboBox::activated, this,
            [this](int index) { choosePair(m_plots->plot().slices.at(index).nearest); });
    const auto chooseNumbered = [this](std::size_t number) {
        if (const std::vector<PairPlace> pairs = pairsOf(m_state.comparisons()); number < pairs.size()) {
            choosePair(pairs[number]);
        }
    };
    connect(m_pair, &QComboBox::activated, this, chooseNumbered);
    connect(m_pairs, &DataTable::rowChosen, this, chooseNumbered);
    connect(m_pairs, &DataTable::itemActivated, this, [this] {
        if (page() == Page::Points) {
            m_tabs->setCurrentIndex(static_cast<int>(Page::Ops));
        }
    });
    connect(m_ops, &DataTable::rowChosen, this, [this](std::size_t row) {
        const OpChange& change = m_state.opChanges().at(row);
        document().selectOp({change.node, change.op});
    });
}

/// The user's choice of sessions ends when one that is not among them is opened or measured.
void CompareView::followSession() {
    m_state.forget();
    const Session* session = results().session();
    if (session != nullptr && std::exchange(m_shownSession, session->summary.id) != session->summary.id &&
        std::ranges::count(results().compared().sessions(), session->summary.id) == 0) {
        results().compared().choose({});
    }
}

void CompareView::choosePair(PairPlace pair) {
    m_state.choose(pair);
    refresh();
}

void CompareView::rerun() {
    const Comparison& comparison = m_state.chosenComparison();
    QStringList flags = m_state.rerunFlags();
    if (inconclusiveIn(comparison) > 0) {
        flags += "--inconclusive";
    }
    const std::vector<SessionId> sessions{comparison.before.summary.id, comparison.after.summary.id};
    // The new sessions are to be paired as these are.
    m_state.setSeries(comparison.options.before, comparison.options.after);
    emit results().compared().rerunWanted(sessions, flags);
}

QString CompareView::whyEmpty() const {
    if (m_state.isWaiting()) {
        return tr("Measuring. The comparison appears when the run has ended.");
    }
    if (m_state.stored().empty()) {
        return tr("Press Run, change something, and press Run again to see what got faster or slower.");
    }
    if (m_state.sessions().empty()) {
        return tr("Choose a baseline and a session to compare with it, in the lists above.");
    }
    return tr("This workload has no other session. Press Run to measure it again, or choose any baseline above.\n"
              "With this session as its own baseline, two of its series are compared.");
}

QString CompareView::tally() const {
    QStringList parts;
    for (const Comparison& comparison : m_state.comparisons()) {
        const QString lead = toQt(sessionNumber(comparison.after.summary)) + ": ";
        parts += (m_state.comparisons().size() > 1 ? lead : "") + toQt(tallyOf(comparison));
    }
    QStringList topics;
    for (const Comparison& comparison : m_state.comparisons()) {
        for (const Difference& difference : comparison.differences) {
            topics += toQt(difference.topic);
        }
    }
    topics.removeDuplicates();
    if (m_state.chosenComparison().isInterleaved) {
        parts += tr("interleaved");
    }
    if (!topics.isEmpty()) {
        parts += tr("differences: %1").arg(topics.join(", "));
    }
    return parts.join(" · ");
}

QString CompareView::opsNote() const {
    if (!m_state.chosen()) {
        return tr("No point has a partner. Pair two series by hand in the lists above.");
    }
    const ComparedPoint& pair = m_state.chosen()->in(m_state.comparisons());
    const QString outcome = toQt(outcomeText(pair) + (pair.note.empty() ? "" : "; " + pair.note));
    if (m_state.opChanges().empty()) {
        return tr("%1. Its ops were not traced in both sessions.").arg(outcome);
    }
    const std::string drift = driftNote(pair);
    return drift.empty() ? outcome : toQt(drift) + " " + outcome;
}

void CompareView::presentPlots() {
    m_plots->present(comparisonPlotOf(m_state.comparisons(), m_state.chosen(), chosen(*m_axis).toStdString()),
                     m_state.chosen());
    const ComparisonPlot& plot = m_plots->plot();
    std::vector<ListEntry> axes;
    axes.reserve(plot.params.size());
    for (const std::string& param : plot.params) {
        axes.push_back({tr("Against %1").arg(toQt(param)), toQt(param)});
    }
    std::vector<ListEntry> slices;
    slices.reserve(plot.slices.size());
    for (const PlotSlice& slice : plot.slices) {
        slices.push_back({toQt(slice.label), toQt(slice.label)});
    }
    offer(*m_axis, axes, toQt(plot.param));
    offer(*m_slice, slices, toQt(plot.slice));
    m_axis->parentWidget()->setVisible(axes.size() > 1);
    m_slice->setVisible(slices.size() > 1);
}

void CompareView::presentOps() {
    const Comparisons comparisons = m_state.comparisons();
    std::vector<ListEntry> entries;
    QString current;
    for (const PairPlace& place : pairsOf(comparisons)) {
        const Comparison& comparison = comparisons[place.comparison];
        const QString lead = toQt(sessionNumber(comparison.after.summary)) + " ";
        const QString text =
            (comparisons.size() > 1 ? lead : "") + toQt(describePair(comparison, place.in(comparisons)));
        entries.push_back({text, text});
        current = place == m_state.chosen() ? text : current;
    }
    offer(*m_pair, entries, current);
    m_pair->setVisible(entries.size() > 1);
    m_outcome->setText(opsNote());
    m_ops->present(m_state.opChanges(), m_state.callNs(), m_state.isSame());
}

void CompareView::presentRerun() {
    const Comparison& comparison = m_state.chosenComparison();
    const qsizetype open = inconclusiveIn(comparison);
    m_rerun->setVisible(comparison.before.summary.origin == SessionOrigin::Measured &&
                        comparison.after.summary.origin == SessionOrigin::Measured && !comparison.points.empty() &&
                        canBeSettledHere(comparison) && (open > 0 || !comparison.isInterleaved));
    m_rerun->setText(open > 0 ? tr("Re-run both, interleaved") : tr("Re-run all, interleaved"));
    setRole(*m_rerun, open > 0 ? "" : "quiet");
    m_rerun->setToolTip(
        plainToolTip((open > 0 ? tr("Measures the inconclusive points of both sessions again (%1 of them)").arg(open)
                               : tr("Measures all points of both sessions again")) +
                     tr(", taking turns so that both meet the same machine, and compares the two new sessions.")));
}

QString CompareView::present() {
    try {
        m_state.update();
    } catch (...) {
        // The lists are the way out.
        m_lists.show();
        results().compared().showOnCanvas({});
        throw;
    }
    m_lists.show();
    if (isVisible()) {
        results().compared().showOnCanvas(m_state.nodeChanges());
    }
    if (m_state.comparisons().empty()) {
        return whyEmpty();
    }
    m_tally->setText(tally());
    presentRerun();
    presentPlots();
    m_pairs->present(m_state.comparisons());
    const std::vector<PairPlace> pairs = pairsOf(m_state.comparisons());
    m_pairs->markRows([&](std::size_t row) { return row < pairs.size() && pairs[row] == m_state.chosen(); });
    presentOps();
    m_differences->present(m_state.comparisons());
    showPages();
    markSelection();
    return {};
}

void CompareView::markSelection() {
    const std::vector<OpChange>& changes = m_state.opChanges();
    m_ops->markRows([&](std::size_t row) {
        return row < changes.size() && document().isOpSelected({changes[row].node, changes[row].op});
    });
}

CompareView::Page CompareView::page() const {
    return static_cast<Page>(m_tabs->currentIndex());
}

void CompareView::showPages() {
    const bool isRoomy = width() >= kRoomySize.width() && height() >= kRoomySize.height();
    const QSignalBlocker notByTheUser(m_tabs);
    Page wanted = page();
    if (!m_isPageChosen || (wanted == Page::All && !isRoomy)) {
        // One pair makes a poor plot.
        const bool isLone = pairsOf(m_state.comparisons()).size() == 1 && !m_state.opChanges().empty();
        wanted = isLone ? Page::Ops : isRoomy ? Page::All : Page::Plots;
    }
    m_tabs->setTabVisible(static_cast<int>(Page::All), isRoomy);
    m_tabs->setCurrentIndex(static_cast<int>(wanted));
    m_tabs->updateGeometry();
    const auto shows = [wanted](Page each) { return wanted == Page::All || wanted == each; };
    m_plotsPage->setVisible(shows(Page::Plots));
    m_differences->setVisible(shows(Page::Differences));
    m_pairs->setVisible(shows(Page::Points));
    m_opsPage->setVisible(shows(Page::Ops));
    m_upper->setVisible(shows(Page::Plots) || shows(Page::Differences));
    m_lower->setVisible(shows(Page::Points) || shows(Page::Ops));
    const std::array<QWidget*, 5> firstOfPage{m_plots, m_plots, m_pairs, m_ops, m_differences};
    m_upper->parentWidget()->setFocusProxy(firstOfPage.at(static_cast<std::size_t>(wanted)));
}

void CompareView::showOnCanvas() {
    prepareExport();
    results().compared().showOnCanvas(m_state.nodeChanges());
}

void CompareView::showEvent(QShowEvent* /*event*/) {
    m_state.forget();
    refresh();
}

void CompareView::hideEvent(QHideEvent* /*event*/) {
    results().compared().showOnCanvas({});
}

void CompareView::resizeEvent(QResizeEvent* /*event*/) {
    showPages();
}

void CompareView::writePicture(const std::filesystem::path& path) {
    const ComparisonPlot& plot = m_plots->plot();
    QStringList others;
    std::ranges::transform(std::span(plot.sessions).subspan(1), std::back_inserter(others), toQt);
    Picture picture(tr("%1 against %2").arg(others.join(", "), toQt(plot.sessions.front())));
    picture.addNote(tr("%1 · minimum effect %2").arg(tally(), percentText(m_state.options().minimumEffect)));
    ComparePlots plots;
    if (pairsOf(m_state.comparisons()).size() != 1) {
        plots.resize(Picture::kWidth, kExportedPlotsHeight);
        plots.present(plot, m_state.chosen());
        picture.add(plots.height(), [&](QPainter& painter) { plots.paint(painter); });
    }
    m_pairs->addTo(picture);
    picture.addTitle(tr("What differs"));
    m_differences->addTo(picture);
    if (!m_state.opChanges().empty()) {
        picture.addTitle(tr("Op by op: %1 · %2").arg(m_pair->currentText(), opsNote()));
        m_ops->addTo(picture);
    }
    picture.addNote(toQt(conditionsOf(m_state.chosenComparison().after)));
    picture.write(path);
}

CsvTable CompareView::tableOfData() {
    if (page() == Page::Ops) {
        return opChangesTable(m_state.opChanges());
    }
    return page() == Page::Differences ? differencesTable(m_state.comparisons()) : pairsTable(m_state.comparisons());
}

} // namespace opscope::views
