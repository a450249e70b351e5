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

/// Beyond this, the window starts with one strategy.
constexpr std::size_t kMostWordSeries = 10;

} // namespace

ScalingView::ScalingView(Document& document, Results& results)
    : ResultView(document, results), m_plots(new ScalingPlots),
      m_measure(addList("left", tr("Overhead is the time in which no kernel of the call is running"))),
      m_axis(addList("axis", tr("The parameter along the x axis"))),
      m_strategy(addList("strategy", tr("The strategies to plot"))) {
    setContent(m_plots);
    m_measure->addItem(tr("Overhead as a share"), static_cast<int>(Measure::OverheadShare));
    m_measure->addItem(tr("Overhead as time"), static_cast<int>(Measure::OverheadTime));
    m_measure->addItem(tr("Excess over the fastest"), static_cast<int>(Measure::Excess));
    connect(m_axis, &QComboBox::activated, this, [this] {
        m_slice.param = m_axis->currentData().toString().toStdString();
        refresh();
    });
    connect(m_strategy, &QComboBox::activated, this, [this] {
        m_slice.strategy = m_strategy->currentData().toString().toStdString();
        m_hasChosenStrategy = true;
        refresh();
    });
    connect(m_plots, &ScalingPlots::pointClicked, this, [&results](qint64 id) { results.selectPoint(PointId{id}); });
}

Measure ScalingView::overhead() const {
    return static_cast<Measure>(m_measure->currentData().toInt());
}

QString ScalingView::present() {
    const Session* session = results().session();
    offerSlices(session == nullptr ? Sweep() : session->workload.sweep);
    offerStrategies(session);
    if (results().point() == nullptr) {
        return whyNoPoint(tr("measure this workload"));
    }
    const Scaling scaling = scalingOf(*session, m_slice);
    m_plots->present(scaling, overhead());
    m_plots->markPoint(results().point()->id);
    m_axis->setCurrentIndex(m_axis->findData(toQt(scaling.slice.param)));
    for (const auto& [param, box] : m_fixed) {
        const JsonValue* value = findKey(scaling.slice.fixed, param);
        box->setVisible(param != scaling.slice.param);
        box->setCurrentIndex(value == nullptr ? 0 : box->findData(toQt(valueText(*value))));
    }
    return {};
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
        auto* box = m_fixed[axis.param] = addList("fixed " + toQt(axis.param), toQt(axis.param));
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

void ScalingView::writePicture(const std::filesystem::path& path) {
    ScalingPlots::exportImage(*results().session(), m_slice, overhead(), path);
}

CsvTable ScalingView::tableOfData() {
    CsvTable table{"series", "x", "median_ns"};
    for (const Series& series : scalingOf(*results().session(), m_slice).series) {
        for (const SeriesPoint& point : series.points) {
            table.addRow({series.label, point.x, point.timeNs.value});
        }
    }
    return table;
}

} // namespace opscope::views
