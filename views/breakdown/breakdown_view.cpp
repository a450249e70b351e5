#include "views/breakdown/breakdown_view.h"

#include "engine/analysis/conditions.h"
#include "engine/analysis/plot_tables.h"
#include "engine/analysis/session_points.h"
#include "engine/analysis/trace_overview.h"
#include "engine/measure/point_names.h"
#include "engine/store/session_writer.h"
#include "views/breakdown/kind_key.h"
#include "views/breakdown/samples_plot.h"
#include "views/breakdown/stack_bars.h"
#include "views/results/choices.h"
#include "views/results/picture.h"
#include "views/results/point_chooser.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QScrollArea>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kPanelGap = 14;

/// A picture has no tooltips, so it spells out what each bar's would say.
QStringList notesOn(const Breakdown& breakdown, const Session& session, PointId selected) {
    QStringList notes;
    std::set<PointId> told;
    for (const auto* stacks : {&breakdown.byStrategy, &breakdown.bySize}) {
        const QString lead =
            stacks == &breakdown.bySize && !breakdown.param.empty() ? toQt(breakdown.param) + " = " : "";
        for (const TimeStack& stack : *stacks) {
            // The notes of calls in Python are all alike.
            const Point* point = findPoint(session, stack.id);
            const bool isRoutine = stack.callNs && stack.id != selected && point != nullptr && runsInPython(*point);
            if (!stack.note.empty() && !isRoutine && told.insert(stack.id).second) {
                notes += lead + toQt(stack.label + ": " + stack.note);
            }
        }
    }
    return notes;
}

} // namespace

BreakdownView::BreakdownView(Document& document, Results& results)
    : ResultView(document, results), m_sizes(new StackBars("sizes", tr("Parts of the time, across sizes"))),
      m_strategies(new StackBars("strategies", tr("Parts of the time, across strategies"))), m_samples(new SamplesPlot),
      m_key(new KindKey), m_note(plainLabel({}, "muted")) {
    arrange();
    addControl(new PointChooser(results));
    m_show = addList("show", tr("The panels to show"));
    m_scale = addList("scale", tr("What the length of a bar stands for"));
    m_axis = addList("axis", tr("The parameter that the sizes differ in"));
    m_axis->hide();
    offer(*m_show,
          {{tr("All panels"), "all"},
           {tr("Sizes"), "sizes", tr("The selected series at each size")},
           {tr("Strategies"), "strategies", tr("Each series at the selected size")},
           {tr("Samples"), "samples", tr("The raw times of the selected point")}},
          "all");
    offer(*m_scale,
          {{tr("As shares"), "share", tr("Each bar is the whole of its own call")},
           {tr("As time"), "time", tr("The bars share one axis of time")}},
          "share");
    for (const StackBars* bars : {m_sizes, m_strategies}) {
        connect(bars, &StackBars::pointChosen, this, [&results](qint64 id) { results.selectPoint(PointId{id}); });
        connect(bars, &StackBars::opChosen, &document, &Document::selectOp);
    }
}

void BreakdownView::arrange() {
    m_note->setObjectName("note");
    m_note->setWordWrap(true);
    m_note->setIndent(4);
    auto* panels = new QWidget;
    auto* row = new QHBoxLayout(panels);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(kPanelGap);
    row->addWidget(m_sizes, 7);
    row->addWidget(m_strategies, 8);
    row->addWidget(m_samples, 6);
    auto* page = new QScrollArea;
    page->setWidget(panels);
    page->setWidgetResizable(true);
    page->setFocusPolicy(Qt::NoFocus);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(13, 4, 12, 4);
    column->setSpacing(2);
    column->addWidget(page, 1);
    column->addWidget(m_key);
    column->addWidget(m_note);
    setContent(content);
}

bool BreakdownView::shows(const char* panel) const {
    return chosen(*m_show) == "all" || chosen(*m_show) == panel;
}

void BreakdownView::offerAxes() {
    std::vector<ListEntry> entries;
    for (const SweepAxis& axis : results().session()->workload.sweep) {
        entries.push_back({tr("Across %1").arg(toQt(axis.param)), toQt(axis.param)});
    }
    offer(*m_axis, entries, toQt(m_breakdown.param));
    m_axis->setVisible(entries.size() > 1 && shows("sizes"));
    m_scale->setVisible(chosen(*m_show) != "samples");
}

QString BreakdownView::present() {
    const Point* point = results().point();
    m_show->setVisible(!showsTrace());
    if (point == nullptr) {
        return whyNoPoint(tr("see what the time of a call is made of"));
    }
    if (showsTrace()) {
        return presentTrace(*point);
    }
    const SessionReader& reader = results().reader();
    m_breakdown = breakdownOf(
        *results().session(), *point, [&](PointId id) { return reader.ops(id); }, chosen(*m_axis).toStdString());
    offerAxes();
    const auto own = std::ranges::find(m_breakdown.byStrategy, point->id, &TimeStack::id);
    const bool hasNote = own->callNs && !own->note.empty() && chosen(*m_show) != "samples";
    m_note->setText(toQt(conditionsOf(*results().session()) + (hasNote ? ". " + own->note : "")));
    if (!shows("sizes")) {
        m_breakdown.bySize.clear();
    }
    if (!shows("strategies")) {
        m_breakdown.byStrategy.clear();
    }
    const bool isInTime = chosen(*m_scale) == "time";
    m_sizes->present(
        {tr("Across %1").arg(toQt(m_breakdown.param)), toQt(m_breakdown.seriesCaption), m_breakdown.bySize, isInTime},
        point->id);
    m_strategies->present({tr("Across strategies"), toQt(m_breakdown.sizeCaption), m_breakdown.byStrategy, isInTime},
                          point->id);
    m_samples->present(*point, shows("samples") ? spreadOf(reader.samples(point->id)) : SampleSpread());
    m_key->present(kindsIn(m_breakdown));
    m_sizes->setVisible(!m_breakdown.bySize.empty());
    m_strategies->setVisible(shows("strategies"));
    m_samples->setVisible(shows("samples"));
    QWidget* bars = m_sizes->isHidden() ? m_strategies : m_sizes;
    setFocusProxy(bars->isHidden() ? m_samples : bars);
    markSelection();
    return bars->isHidden() && m_samples->isHidden()
               ? tr("Nothing was swept in this session. Choose All panels, or sweep a parameter and press Run.")
               : QString();
}

QString BreakdownView::presentTrace(const Point& point) {
    constexpr std::size_t kMostHostOps = 10;
    const TraceBreakdown trace = traceBreakdown(point, results().ops(), kMostHostOps);
    m_breakdown = {.bySize = trace.byKind, .byStrategy = trace.byHostOp};
    const double traceNs = point.timeNs ? point.timeNs->value : 0;
    const bool hasKernels = point.device != "cpu";
    m_sizes->present({tr("Parts of the time"), tr("each moment counts once"), trace.byKind, true, traceNs}, point.id);
    m_strategies->present({hasKernels ? tr("Kernels by host op") : tr("Host ops"),
                           hasKernels ? tr("as the device timed them") : tr("without the ops inside them"),
                           trace.byHostOp, true, traceNs},
                          std::nullopt);
    m_key->present(kindsIn(m_breakdown));
    m_note->setText(conditions());
    for (QWidget* unused : std::initializer_list<QWidget*>{m_samples, m_scale, m_axis}) {
        unused->hide();
    }
    m_sizes->show();
    m_strategies->setVisible(!trace.byHostOp.empty());
    setFocusProxy(m_sizes);
    markSelection();
    return traceNs > 0 ? QString() : tr("No time passes in this trace.");
}

void BreakdownView::markSelection() {
    for (StackBars* bars : {m_sizes, m_strategies}) {
        bars->markOps([this](const OpKey& op) { return isMarked(op); });
    }
}

void BreakdownView::writePicture(const std::filesystem::path& path) {
    const Point& point = *results().point();
    Picture picture(exportHeading(true));
    std::vector<std::unique_ptr<StackBars>> copies;
    int height = 0;
    for (const StackBars* bars : {m_sizes, m_strategies}) {
        if (!bars->list().stacks.empty()) {
            copies.push_back(std::make_unique<StackBars>(QString(), QString()));
            copies.back()->present(bars->list(), showsTrace() ? std::nullopt : std::optional(point.id));
            height = std::max(height, copies.back()->comfortableHeight());
        }
    }
    KindKey key;
    if (!copies.empty()) {
        const int pitch = (Picture::kWidth + (2 * kPanelGap)) / static_cast<int>(copies.size());
        picture.add(height, [&, pitch](QPainter& painter) {
            for (const auto& bars : copies) {
                bars->resize(pitch - (2 * kPanelGap), bars->comfortableHeight());
                bars->paint(painter);
                painter.translate(pitch, 0);
            }
        });
        key.present(kindsIn(m_breakdown));
        key.resize(Picture::kWidth, key.heightForWidth(Picture::kWidth));
        picture.add(key.height(), [&](QPainter& painter) { key.paint(painter); });
        picture.addNote(notesOn(m_breakdown, *results().session(), point.id).join('\n'));
    }
    SamplesPlot samples;
    if (shows("samples") && !showsTrace()) {
        samples.present(point, m_samples->spread());
        samples.resize(Picture::kWidth, samples.comfortableHeight());
        picture.add(samples.height(), [&](QPainter& painter) { samples.paint(painter); });
        picture.addNote(samplesNote(samples.spread()));
    }
    picture.addNote(toQt(conditionsOf(*results().session())));
    picture.write(path);
}

CsvTable BreakdownView::tableOfData() {
    if (showsTrace()) {
        return traceBreakdownTable(m_breakdown.bySize, m_breakdown.byStrategy);
    }
    return breakdownTable(m_breakdown, results().point()->id, m_samples->spread());
}

} // namespace opscope::views
