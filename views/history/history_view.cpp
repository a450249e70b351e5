#include "views/history/history_view.h"

#include "engine/analysis/comparison_tables.h"
#include "engine/measure/units.h"
#include "views/history/history_plot.h"
#include "views/results/choices.h"
#include "views/results/line_label.h"
#include "views/results/picture.h"
#include "views/results/point_chooser.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QPushButton>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kExportedHeight = 420;

} // namespace

HistoryView::HistoryView(Document& document, Results& results)
    : ResultView(document, results), m_plot(new HistoryPlot), m_details(new LineLabel("details")),
      m_open(quietButton("open marked", tr("Open"), tr("Open the marked session at this point"))),
      m_compare(quietButton("compare marked", {}, tr("Show the verdicts and the difference op by op"))) {
    auto* row = new QHBoxLayout;
    row->addWidget(m_details, 1);
    row->addWidget(m_open);
    row->addWidget(m_compare);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(12, 2, 10, 4);
    column->setSpacing(0);
    column->addWidget(m_plot, 1);
    column->addLayout(row);
    content->setFocusProxy(m_plot);
    setContent(content);

    addControl(new PointChooser(results));
    m_spacing = addList("spacing", tr("How the sessions are spaced"));
    offer(*m_spacing, {{tr("In order"), "order"}, {tr("By date"), "date"}}, "order");

    connect(&results, &Results::sessionChanged, this, [this] { m_read.reset(); });
    connect(&results.compared(), &ComparedSessions::changed, this, [this] {
        m_read.reset();
        refresh();
    });
    connect(m_plot, &HistoryPlot::markChanged, this, &HistoryView::describeMarked);
    connect(m_plot, &HistoryPlot::activated, this, &HistoryView::openMarked, Qt::QueuedConnection);
    connect(m_open, &QPushButton::clicked, this, &HistoryView::openMarked);
    connect(m_compare, &QPushButton::clicked, this, &HistoryView::compareMarked);
}

QString HistoryView::present() {
    if (QString reason = whyNoPoint(tr("start a history of this workload")); !reason.isEmpty()) {
        return reason;
    }
    const Session& session = *results().session();
    const Point& point = *results().point();
    if (session.summary.status == SessionStatus::Running) {
        return tr("Measuring. The history appears when the run has ended.");
    }
    const bool isRead = m_read == point.id;
    std::vector<HistoryEntry> history = isRead ? m_plot->history() : historyOf(results().reader(), session, point);
    if (history.empty()) {
        return tr("No stored session has a time for this point.");
    }
    m_read = point.id;
    const auto own = std::ranges::find(history, point.id, &HistoryEntry::point);
    m_ownEntry = std::min<std::size_t>(own - history.begin(), history.size() - 1);
    const QString title = history.size() == 1
                              ? tr("Time per call. Each further run of this workload adds a dot")
                              : tr("Time per call in %1 sessions").arg(toQt(groupedDigits(std::ssize(history))));
    m_plot->present(std::move(history), {title, point.strategy, chosen(*m_spacing) == "date"});
    m_plot->mark(isRead ? m_plot->marked() : m_ownEntry);
    return {};
}

std::pair<std::size_t, std::size_t> HistoryView::entriesToCompare() const {
    const std::size_t marked = m_plot->marked();
    if (marked == m_ownEntry) {
        return marked == 0 ? std::pair(marked, marked + 1) : std::pair(marked - 1, marked);
    }
    return std::minmax(marked, m_ownEntry);
}

void HistoryView::describeMarked() {
    const std::vector<HistoryEntry>& history = m_plot->history();
    m_details->setText(m_plot->describe(m_plot->marked()).join(" · "));
    m_open->setEnabled(m_plot->marked() != m_ownEntry);
    m_compare->setVisible(history.size() > 1);
    if (history.size() > 1) {
        const auto [before, after] = entriesToCompare();
        m_compare->setText(tr("Compare #%1 → #%2")
                               .arg(static_cast<qint64>(history[before].session.id))
                               .arg(static_cast<qint64>(history[after].session.id)));
    }
}

void HistoryView::openMarked() {
    const HistoryEntry entry = m_plot->history().at(m_plot->marked());
    if (m_plot->marked() != m_ownEntry) {
        emit results().compared().openWanted(static_cast<qint64>(entry.session.id), static_cast<qint64>(entry.point));
    }
}

void HistoryView::compareMarked() {
    const auto [before, after] = entriesToCompare();
    std::vector<SessionId> sessions{m_plot->history().at(before).session.id, m_plot->history().at(after).session.id};
    // Even if it was only the default so far, so that the comparison opens at it.
    results().selectPoint(results().point()->id);
    results().compared().compare(std::move(sessions));
}

void HistoryView::writePicture(const std::filesystem::path& path) {
    HistoryPlot plot;
    plot.resize(Picture::kWidth, kExportedHeight);
    plot.present(m_plot->history(), m_plot->look());
    plot.mark(m_ownEntry);
    Picture picture(exportHeading(true));
    picture.add(plot.height(), [&](QPainter& painter) { plot.paint(painter); });
    picture.addNote(
        tr("Each dot is the median of one session, with its 95% interval; the ring is this session. A dashed "
           "line names what changed between two sessions."));
    picture.addNote(conditions());
    picture.write(path);
}

CsvTable HistoryView::tableOfData() {
    return historyTable(m_plot->history());
}

} // namespace opscope::views
