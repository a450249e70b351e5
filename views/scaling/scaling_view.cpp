#include "views/scaling/scaling_view.h"

#include "engine/edit/value_text.h"
#include "engine/errors.h"
#include "views/results/image_export.h"
#include "views/scaling/scaling_plots.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QStackedLayout>

#include <algorithm>

namespace opscope::views {
namespace {

/// Many lists shrink, rather than widen the window.
constexpr int kLeastListWidth = 64;
/// Beyond this, the window starts with one strategy.
constexpr std::size_t kMostWordSeries = 10;

} // namespace

ScalingView::ScalingView(Results& results, QWidget* parent)
    : QWidget(parent), m_results(results), m_plots(new ScalingPlots), m_empty(plainLabel({}, "empty")),
      m_pages(new QStackedLayout), m_controls(new QWidget), m_sliceChoices(new QHBoxLayout), m_axis(new QComboBox),
      m_strategy(new QComboBox), m_measure(new QComboBox), m_export(new QPushButton(tr("Export…"))) {
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_plots);

    m_axis->setObjectName("axis");
    m_axis->setToolTip(tr("The parameter along the x axis"));
    m_axis->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_strategy->setObjectName("strategy");
    m_strategy->setToolTip(tr("The strategies to plot"));
    m_strategy->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (QComboBox* box : {m_axis, m_strategy, m_measure}) {
        box->setMinimumWidth(kLeastListWidth);
    }
    m_measure->setObjectName("measure");
    m_measure->setToolTip(tr("Overhead is the time in which no kernel of the call is running"));
    m_measure->addItem(tr("Overhead as a share"), static_cast<int>(Measure::OverheadShare));
    m_measure->addItem(tr("Overhead as time"), static_cast<int>(Measure::OverheadTime));
    m_measure->addItem(tr("Excess over the fastest"), static_cast<int>(Measure::Excess));
    m_export->setObjectName("export");
    m_export->setProperty("role", "quiet");
    auto* row = new QHBoxLayout(m_controls);
    row->setContentsMargins(0, 0, 0, 0);
    row->addWidget(m_measure);
    row->addWidget(m_export);

    // These have a row of their own, since there can be many. It has no height while all are hidden.
    auto* slices = new QHBoxLayout;
    slices->setContentsMargins(17, 0, 12, 0);
    slices->setSpacing(6);
    slices->addWidget(m_axis);
    slices->addLayout(m_sliceChoices);
    slices->addWidget(m_strategy);
    slices->addStretch();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addLayout(slices);
    column->addLayout(m_pages, 1);

    connect(m_axis, &QComboBox::activated, this, [this] {
        m_slice.param = m_axis->currentData().toString().toStdString();
        refresh();
    });
    connect(m_strategy, &QComboBox::activated, this, [this] {
        m_slice.strategy = m_strategy->currentData().toString().toStdString();
        m_hasChosenStrategy = true;
        refresh();
    });
    connect(m_measure, &QComboBox::activated, this, &ScalingView::refresh);
    connect(m_export, &QPushButton::clicked, this, &ScalingView::exportPlots);
    connect(m_plots, &ScalingPlots::pointClicked, this, [this](qint64 id) { m_results.selectPoint(PointId{id}); });
    connect(&results, &Results::sessionChanged, this, &ScalingView::refresh);
    connect(&results, &Results::pointChanged, this, [this] {
        const Point* point = m_results.point();
        m_plots->markPoint(point == nullptr ? std::nullopt : std::optional(point->id));
    });
    refresh();
}

Measure ScalingView::overhead() const {
    return static_cast<Measure>(m_measure->currentData().toInt());
}

void ScalingView::refresh() {
    const Session* session = m_results.session();
    const bool hasPoints = session != nullptr && !session->points.empty();
    m_pages->setCurrentWidget(hasPoints ? static_cast<QWidget*>(m_plots) : m_empty);
    m_export->setEnabled(hasPoints);
    offerSlices(session == nullptr ? Sweep() : session->workload.sweep);
    offerStrategies(session);
    if (session == nullptr) {
        m_empty->setText(tr("Press Run to measure this workload, or open one of the Sessions."));
        return;
    }
    m_empty->setText(session->summary.status == SessionStatus::Running
                         ? tr("Measuring. Points appear as they are stored.")
                         : tr("This session ended before its first point. Press Run to measure it."));
    const Scaling scaling = scalingOf(*session, m_slice);
    m_plots->present(scaling, overhead());
    m_axis->setCurrentIndex(m_axis->findData(toQt(scaling.slice.param)));
    for (const auto& [param, box] : m_fixed) {
        const JsonValue* value = findKey(scaling.slice.fixed, param);
        box->setVisible(param != scaling.slice.param);
        box->setCurrentIndex(value == nullptr ? 0 : box->findData(toQt(valueText(*value))));
    }
}

void ScalingView::offerSlices(const Sweep& sweep) {
    m_axis->setVisible(sweep.size() > 1);
    if (std::exchange(m_offeredSweep, sweep) == sweep) {
        return;
    }
    m_slice = {};
    m_hasChosenStrategy = false;
    m_axis->clear();
    for (const auto& [param, box] : std::exchange(m_fixed, {})) {
        delete box;
    }
    for (const SweepAxis& axis : sweep) {
        m_axis->addItem(tr("Against %1").arg(toQt(axis.param)), toQt(axis.param));
        auto* box = m_fixed[axis.param] = new QComboBox;
        box->setObjectName("fixed " + toQt(axis.param));
        box->setAccessibleName(toQt(axis.param));
        box->setMinimumWidth(kLeastListWidth);
        const int firstValue = holdsWords(axis) && axis.values.size() > 1 ? 1 : 0;
        if (firstValue > 0) {
            box->addItem(tr("Each %1").arg(toQt(axis.param)));
        }
        for (const JsonValue& value : axis.values) {
            box->addItem(toQt(axis.param + " = " + valueText(value)), toQt(valueText(value)));
        }
        connect(box, &QComboBox::activated, this, [this, axis, firstValue](int index) {
            std::erase_if(m_slice.fixed, [&](const auto& entry) { return entry.first == axis.param; });
            if (index >= firstValue) {
                setKey(m_slice.fixed, axis.param, axis.values[static_cast<std::size_t>(index - firstValue)]);
            }
            refresh();
        });
        m_sliceChoices->addWidget(box);
    }
}

/// Words multiply the series, so a session that sweeps them can be narrowed to one strategy.
void ScalingView::offerStrategies(const Session* session) {
    QStringList names;
    if (session != nullptr && std::ranges::any_of(session->workload.sweep, holdsWords)) {
        for (const Point& point : session->points) {
            names += toQt(point.strategy);
        }
        names.removeDuplicates();
    }
    m_strategy->setVisible(names.size() > 1);
    if (!m_hasChosenStrategy || !names.contains(toQt(m_slice.strategy))) {
        m_slice.strategy.clear();
    }
    if (!m_hasChosenStrategy && names.size() > 1 && scalingOf(*session, m_slice).series.size() > kMostWordSeries) {
        m_slice.strategy = names.contains("graph") ? "graph" : names.front().toStdString();
    }
    if (!m_strategy->view()->isVisible()) {
        m_strategy->clear();
        m_strategy->addItem(tr("Each strategy"), "");
        for (const QString& name : names) {
            m_strategy->addItem(name, name);
        }
        m_strategy->setCurrentIndex(m_strategy->findData(toQt(m_slice.strategy)));
    }
}

void ScalingView::exportPlots() {
    if (!m_export->isEnabled()) {
        emit failed(tr("There are no plots to export yet. Press Run first."));
        return;
    }
    const std::optional<std::filesystem::path> path = askForImagePath(this, tr("Export the plots"));
    try {
        if (path) {
            ScalingPlots::exportImage(*m_results.session(), m_slice, overhead(), *path);
        }
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
    }
}

} // namespace opscope::views
