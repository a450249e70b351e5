#include "views/timeline/timeline_view.h"

#include "engine/analysis/timeline_text.h"
#include "engine/store/packed_timeline.h"
#include "engine/traces/traced_names.h"
#include "views/results/picture.h"
#include "views/results/point_chooser.h"
#include "views/results/python_points.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/timeline/timeline_plot.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPromise>
#include <QPushButton>
#include <QThreadPool>
#include <QtMath>

#include <algorithm>

namespace opscope::views {
namespace {

/// Up to here, laying out takes less time than a frame, and a note that it is under way would only flash.
constexpr std::int64_t kMostSpansAtOnce = 20'000;

} // namespace

TimelineView::TimelineView(Document& document, Results& results)
    : ResultView(document, results), m_plot(new TimelinePlot), m_zoomButtons(new QWidget) {
    setContent(m_plot);
    addControl(new PointChooser(results));
    auto* row = new QHBoxLayout(m_zoomButtons);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(0);
    const auto addButton = [&](const char* name, const QString& text, const QString& meaning, const auto& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setProperty("role", "quiet");
        button->setAccessibleName(meaning);
        button->setToolTip(plainToolTip(meaning + "\n\n" + TimelinePlot::help()));
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    addButton("timeline zoom in", tr("Zoom in"), tr("Zoom into the timeline"), [this] { m_plot->zoom(2); });
    addButton("timeline zoom out", tr("Zoom out"), tr("Zoom out of the timeline"), [this] { m_plot->zoom(-2); });
    addButton("timeline fit", tr("Fit"), tr("Show all events"), [this] { m_plot->fit(); });
    m_zoomButtons->setEnabled(false);
    addControl(m_zoomButtons);

    connect(m_plot, &TimelinePlot::opChosen, this,
            [&document](const TimelineOp& op) { document.selectOp({op.node, isOwnNode(op.kind) ? op.node : op.op}); });
    connect(m_plot, &TimelinePlot::nothingChosen, this, [&document] { document.select({}); });
    connect(&m_loading, &QFutureWatcherBase::finished, this, &TimelineView::refresh);
}

void TimelineView::load() {
    const Point& point = *results().point();
    const std::tuple identity(point.id, results().session()->summary.started, point.setupNs);
    if (identity == m_loadedPoint) {
        return;
    }
    PackedTimeline packed = results().reader().timeline(point.id);
    const bool isSmall = packed.spans <= kMostSpansAtOnce;
    const auto promise = std::make_shared<QPromise<Loaded>>();
    const auto layOut = [promise, packed = std::move(packed)] {
        Loaded loaded{.whyNot = tr("This point was stored without a timeline. Press Run to record one.")};
        try {
            if (!packed.bytes.empty() && !promise->isCanceled()) {
                loaded = {std::make_shared<const TimelineLayout>(unpack(packed))};
            }
        } catch (const std::exception& error) {
            loaded.whyNot = tr("%1. Press Run to record another.").arg(toQt(error.what()));
        }
        promise->addResult(loaded);
        promise->finish();
    };
    promise->start();
    m_loading.cancel();
    m_loading.setFuture(promise->future());
    m_loadedPoint = identity;
    if (isSmall) {
        layOut();
    } else {
        QThreadPool::globalInstance()->start(layOut);
    }
}

QString TimelineView::present() {
    QString whyEmpty = presentTimeline();
    m_zoomButtons->setEnabled(whyEmpty.isEmpty());
    return whyEmpty;
}

QString TimelineView::presentTimeline() {
    if (QString reason = whyNoPoint(tr("see what each thread and device does during a call")); !reason.isEmpty()) {
        return reason;
    }
    if (QString reason = pythonLacks(*results().point(), tr("timeline")); !reason.isEmpty()) {
        return reason;
    }
    load();
    if (!m_loading.future().isFinished()) {
        return tr("Loading the timeline…");
    }
    const Loaded loaded = m_loading.result();
    if (!loaded.layout) {
        return loaded.whyNot;
    }
    if (loaded.layout->spanCount() == 0) {
        return loaded.layout->record().droppedSpans > 0
                   ? tr("No event of this call was kept. Run it again with a larger --timeline-events.")
                   : tr("This call ran no kernel, so it has no events. Choose another point.");
    }
    const std::optional<Estimate>& timeNs = results().point()->timeNs;
    m_plot->present(loaded.layout, timeNs && !showsTrace() ? std::optional(timeNs->value) : std::nullopt);
    markSelection();
    return {};
}

void TimelineView::markSelection() {
    // In a trace, a selected kernel or call brings its host op along, and that op's launches.
    const std::vector<OpRecord>& rows = results().ops();
    const auto selected = !showsTrace() ? rows.end() : std::ranges::find_if(rows, [this](const OpRecord& row) {
        return !row.node.empty() && document().isOpSelected({row.node, row.op});
    });
    m_plot->markOps([&](const TimelineOp& op) {
        const bool isTied = selected != rows.end() && op.node == selected->node &&
                            (isOwnNode(op.kind) || (op.kind == "launch" && selected->kind == "kernel"));
        return isTied || isMarked({op.node, op.op});
    });
}

void TimelineView::prepareExport() {
    if (whyNoPoint({}).isEmpty()) {
        load();
        m_loading.future().waitForFinished();
    }
    ResultView::prepareExport();
}

void TimelineView::writePicture(const std::filesystem::path& path) {
    const TimelineLayout& layout = *m_loading.result().layout;
    // The plot brings side margins of its own.
    const QSizeF size(Picture::kWidth + (2 * TimelineGeometry::kSideMargin),
                      TimelineGeometry::comfortableHeight(layout));
    Picture picture(exportHeading(true));
    picture.add(qCeil(size.height()), [&](QPainter& painter) {
        painter.translate(-TimelineGeometry::kSideMargin, 0);
        m_plot->painter().paint(painter, {layout, size, m_plot->range()}, {.current = m_plot->current()});
    });
    picture.addNote(conditions());
    picture.write(path);
}

CsvTable TimelineView::tableOfData() {
    return timelineTable(*m_loading.result().layout);
}

} // namespace opscope::views
