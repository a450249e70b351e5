#include "views/scaling/slice_lists.h"

#include "engine/analysis/session_points.h"
#include "engine/edit/value_text.h"
#include "views/results/choices.h"
#include "views/theme/text.h"

#include <QComboBox>

#include <algorithm>

namespace opscope::views {
namespace {

/// Beyond this, the window starts with one strategy.
constexpr std::size_t kMostWordSeries = 10;

} // namespace

SliceLists::SliceLists(ListMaker makeList)
    : m_makeList(std::move(makeList)),
      m_baseline(m_makeList("baseline", tr("The series that speed-ups and set-up are compared with"))),
      m_axis(m_makeList("axis", tr("The parameter along the x axis"))),
      m_up(m_makeList("up", tr("The parameter along the y axis"))),
      m_unit(m_makeList("unit", tr("What the x axis counts"))),
      m_strategy(m_makeList("strategy", tr("The strategies to plot"))) {
    connect(m_baseline, &QComboBox::activated, this, [this] { m_wanted.baseline = chosen(*m_baseline).toStdString(); });
    connect(m_axis, &QComboBox::activated, this, [this] { m_wanted.param = chosen(*m_axis).toStdString(); });
    connect(m_up, &QComboBox::activated, this, [this] { m_upParam = chosen(*m_up).toStdString(); });
    connect(m_unit, &QComboBox::activated, this, [this](int index) { m_wanted.unit = static_cast<SizeUnit>(index); });
    connect(m_strategy, &QComboBox::activated, this, [this](int index) {
        m_wanted.strategy = index == 0 ? "" : chosen(*m_strategy).toStdString();
        m_hasChosenStrategy = true;
        emit moved();
    });
    adopt(nullptr);
}

void SliceLists::adopt(const Session* session) {
    const Sweep sweep = session == nullptr ? Sweep() : session->workload.sweep;
    if (std::exchange(m_sweep, sweep) != sweep) {
        m_wanted = {};
        m_upParam.clear();
        m_hasChosenStrategy = false;
        m_followed.reset();
        for (const auto& [param, list] : std::exchange(m_fixed, {})) {
            delete list;
        }
        for (const SweepAxis& axis : sweep) {
            addFixedList(axis);
        }
    }
    if (session != nullptr) {
        offerStrategies(*session);
        return;
    }
    for (QComboBox* list : {m_baseline, m_axis, m_up, m_unit, m_strategy}) {
        list->hide();
    }
}

void SliceLists::addFixedList(const SweepAxis& axis) {
    const QString param = toQt(axis.param);
    QComboBox* list = m_fixed[axis.param] = m_makeList("fixed " + param, tr("The value of %1").arg(param));
    list->hide();
    const int firstValue = holdsWords(axis) && axis.values.size() > 1 ? 1 : 0;
    if (firstValue > 0) {
        list->addItem(tr("Each %1").arg(param), "all");
    }
    for (const JsonValue& value : axis.values) {
        list->addItem(toQt(axis.param + " = " + valueText(value)), toQt(valueText(value)));
    }
    connect(list, &QComboBox::activated, this, [this, axis, firstValue](int index) {
        eraseKey(m_wanted.fixed, axis.param);
        if (index >= firstValue) {
            setKey(m_wanted.fixed, axis.param, axis.values[static_cast<std::size_t>(index - firstValue)]);
        }
        emit moved();
    });
}

/// Words multiply the series, so a session that sweeps them starts with one strategy if they are many.
void SliceLists::offerStrategies(const Session& session) {
    QStringList names;
    for (const Point& point : session.points) {
        names += toQt(point.strategy);
    }
    names.removeDuplicates();
    const bool isOffered = names.size() > 1 && std::ranges::any_of(m_sweep, holdsWords);
    if (!m_hasChosenStrategy || !names.contains(toQt(m_wanted.strategy))) {
        m_wanted.strategy.clear();
    }
    if (!m_hasChosenStrategy && isOffered &&
        scalingOf(session, {m_wanted.param, m_wanted.fixed}).series.size() > kMostWordSeries) {
        m_wanted.strategy = names.contains("graph") ? "graph" : names.front().toStdString();
    }
    std::vector<ListEntry> entries{{tr("Each strategy"), "all"}};
    for (const QString& name : names) {
        entries.push_back({name, name});
    }
    offer(*m_strategy, entries, "all");
    m_strategy->setVisible(isOffered || !m_wanted.strategy.empty());
}

void SliceLists::follow(const Point& point) {
    if (std::exchange(m_followed, point.id) == point.id) {
        return;
    }
    for (const SweepAxis& axis : m_sweep) {
        if (!holdsWords(axis) || findKey(m_wanted.fixed, axis.param) != nullptr) {
            setKey(m_wanted.fixed, axis.param, paramOf(point.params, axis.param));
        }
    }
    if (!m_wanted.strategy.empty() && m_wanted.strategy != point.strategy) {
        m_wanted.strategy = point.strategy;
        m_hasChosenStrategy = true;
    }
}

/// In the order of SizeUnit.
void SliceLists::offerUnits(const Scaling& scaling) {
    std::vector<ListEntry> units{{tr("x: %1").arg(toQt(scaling.slice.param)), "parameter", tr("The swept parameter")}};
    if (scaling.axis.sizeFollows) {
        units.push_back({tr("x: elements"), "elements", tr("The elements of the workload's input tensors")});
        units.push_back({tr("x: bytes"), "bytes", tr("The bytes of the workload's input tensors")});
    }
    offer(*m_unit, units, units.at(static_cast<std::size_t>(scaling.axis.unit)).name);
}

void SliceLists::show(const Scaling& scaling, const std::string& upParam, bool usesBaseline) {
    const SweepSlice& slice = scaling.slice;
    std::vector<ListEntry> across;
    std::vector<ListEntry> up;
    for (const SweepAxis& axis : m_sweep) {
        const QString param = toQt(axis.param);
        across.push_back({tr("Against %1").arg(param), param});
        if (axis.param != slice.param && axis.values.size() > 1) {
            up.push_back({tr("and %1").arg(param), param});
        }
        QComboBox& list = *m_fixed.at(axis.param);
        const JsonValue* value = findKey(slice.fixed, axis.param);
        list.setVisible(axis.param != slice.param && axis.param != upParam);
        list.setCurrentIndex(value == nullptr ? 0 : list.findData(toQt(valueText(*value))));
    }
    std::vector<ListEntry> baselines;
    baselines.reserve(scaling.series.size());
    for (const Series& series : scaling.series) {
        baselines.push_back({tr("Over %1").arg(toQt(series.label)), toQt(series.label)});
    }
    offer(*m_axis, across, toQt(slice.param));
    offer(*m_up, up, toQt(upParam));
    offer(*m_baseline, baselines, toQt(slice.baseline));
    offerUnits(scaling);
    m_strategy->setCurrentIndex(std::max(m_strategy->findData(toQt(slice.strategy)), 0));
    m_axis->setVisible(across.size() > 1);
    m_up->setVisible(!upParam.empty());
    m_baseline->setVisible(usesBaseline && !baselines.empty());
    m_unit->setVisible(upParam.empty() && !slice.param.empty() && scaling.axis.sizeFollows);
}

} // namespace opscope::views
