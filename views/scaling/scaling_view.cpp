#include "views/scaling/scaling_view.h"

#include "engine/analysis/plot_tables.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/sweep_values.h"
#include "views/results/choices.h"
#include "views/results/picture.h"
#include "views/scaling/costs_table.h"
#include "views/scaling/scaling_text.h"
#include "views/scaling/winner_plot.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QStackedLayout>

#include <algorithm>

namespace opscope::views {
namespace {

/// The property of an entry of the menu that lists the series which it hides or shows.
constexpr const char* kLabels = "labels";

QWidget* pageOf(QWidget* main, QWidget* below) {
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(14, 4, 14, 4);
    column->addWidget(main, 1);
    if (below != nullptr) {
        column->addWidget(below);
    }
    page->setFocusProxy(main);
    return page;
}

void offerMeasures(QComboBox& list, const Scaling& scaling, Measure current) {
    std::vector<ListEntry> entries;
    for (const MeasureText& text : measureTexts()) {
        entries.push_back({plotTitle(scaling, text.measure), text.name, QObject::tr(text.meaning)});
    }
    offer(list, entries, textOf(current).name);
    list.setToolTip(plainToolTip(QObject::tr(textOf(current).meaning)));
}

bool areHidden(const PlotChoices& choices, const QStringList& labels) {
    return std::ranges::all_of(labels,
                               [&](const QString& label) { return choices.hidden.contains(label.toStdString()); });
}

} // namespace

ScalingView::ScalingView(Document& document, Results& results)
    : ResultView(document, results), m_show(addList("show", tr("How to show the sweep"))),
      m_series(new QPushButton(tr("Series"))), m_left(addList("left", tr("What the left plot shows"))),
      m_right(addList("right", tr("What the right plot shows"))),
      m_lists([this](const QString& name, const QString& meaning) { return addList(name, meaning); }),
      m_plots(new ScalingPlots(m_left, m_right)), m_costsTable(new CostsTable), m_costsNote(plainLabel({}, "muted")),
      m_winners(new WinnerPlot) {
    offer(*m_show,
          {{tr("Curves"), "curves", tr("Two measures against size")},
           {tr("Costs"), "costs", tr("Fixed cost, cost per element, and the calls that repay compiling")},
           {tr("Winners"), "winners", tr("A map of the fastest series over two swept parameters")}},
          "curves");
    m_series->setObjectName("toggle");
    m_series->setProperty("role", "quiet");
    m_series->setToolTip(tr("Hide and show series. A click on a name beside the plots does the same"));
    m_series->setMenu(new QMenu(m_series));
    m_series->setStyleSheet("QPushButton::menu-indicator { width: 0; }");
    m_series->hide();
    addControl(m_series);
    addPages();

    const auto select = [&results](qint64 id) { results.selectPoint(PointId{id}); };
    connect(m_plots, &ScalingPlots::pointChosen, this, select);
    connect(m_winners, &WinnerPlot::pointChosen, this, select);
    connect(m_costsTable, &DataTable::rowChosen, this, [this, &results](std::size_t row) {
        const SeriesCosts& costs = m_costs.at(row);
        results.selectPoint(costs.point.value_or(m_scaling.series.at(costs.series).points.back().id));
    });
    connect(&m_lists, &SliceLists::moved, this, [this, &results] {
        const Point* point = results.point();
        if (const Point* next =
                point == nullptr ? nullptr : counterpartOn(*results.session(), *point, m_lists.wanted())) {
            results.selectPoint(next->id);
        }
    });
    connect(m_plots, &ScalingPlots::seriesToggled, this, [this](const QString& label) { toggleSeries({label}); });
    connect(m_series->menu(), &QMenu::triggered, this,
            [this](const QAction* action) { toggleSeries(action->property(kLabels).toStringList()); });
    connect(m_left, &QComboBox::activated, this, [this](int index) {
        m_choices.left = measureTexts()[index].measure;
        m_isLeftChosen = true;
    });
    connect(m_right, &QComboBox::activated, this,
            [this](int index) { m_choices.right = measureTexts()[index].measure; });
}

void ScalingView::addPages() {
    m_costsNote->setWordWrap(true);
    auto* content = new QWidget;
    m_stack = new QStackedLayout(content);
    m_stack->addWidget(m_plots);
    m_stack->addWidget(pageOf(m_costsTable, m_costsNote));
    m_stack->addWidget(pageOf(m_winners, nullptr));
    content->setFocusProxy(m_plots);
    setContent(content);
    offerMeasures(*m_left, m_scaling, m_choices.left);
    offerMeasures(*m_right, m_scaling, m_choices.right);
}

ScalingView::Page ScalingView::page() const {
    return static_cast<Page>(m_show->currentIndex());
}

QString ScalingView::present() {
    const Session* session = results().session();
    const Point* point = results().point();
    m_lists.adopt(showsTrace() ? nullptr : session);
    m_series->setVisible(point != nullptr && !showsTrace() && page() == Page::Curves);
    if (showsTrace()) {
        return traceLacks(tr("sweep"));
    }
    if (point == nullptr) {
        return whyNoPoint(tr("measure this workload"));
    }
    followSession(*session, *point);
    if (results().isPointChosen()) {
        m_lists.follow(*point);
    }
    m_stack->setCurrentIndex(m_show->currentIndex());
    m_stack->parentWidget()->setFocusProxy(m_stack->currentWidget());
    m_scaling = scalingOf(*session, m_lists.wanted());
    if (page() == Page::Winners) {
        return presentWinners();
    }
    m_costs = costsOf(*session, m_scaling, *point);
    m_lists.show(m_scaling, {},
                 page() == Page::Costs || m_choices.left == Measure::SpeedUp || m_choices.right == Measure::SpeedUp);
    if (page() == Page::Costs) {
        return presentCosts();
    }
    presentCurves();
    return {};
}

void ScalingView::followSession(const Session& session, const Point& point) {
    if (std::exchange(m_session, session.summary.id) != session.summary.id) {
        m_choices.hidden.clear();
        m_iterations = {};
        m_plots->showWhole();
    }
    if (m_isLeftChosen) {
        return;
    }
    // Python has no overhead to plot. The settings tell of it before its first point does.
    const bool hasPython =
        findKey(session.settings, "frameworks") != nullptr || findKey(session.settings, "functions") != nullptr;
    if (hasPython) {
        m_choices.left = m_iterations.at(session, point) > 0 ? Measure::TimePerIteration : Measure::Excess;
    } else {
        m_choices.left = PlotChoices().left;
    }
}

void ScalingView::presentCurves() {
    if (m_choices.left == Measure::TimePerIteration || m_choices.right == Measure::TimePerIteration) {
        m_iterations.addTo(m_scaling, *results().session());
    }
    offerMeasures(*m_left, m_scaling, m_choices.left);
    offerMeasures(*m_right, m_scaling, m_choices.right);
    offerSeries();
    const PointId point = results().point()->id;
    const auto costs = std::ranges::find(m_costs, std::optional(point), &SeriesCosts::point);
    m_plots->present(m_scaling, m_choices);
    // There is always a remark, so that the plots keep their height as the selection moves.
    const QString caption = toQt(pointCaption(*results().session(), *results().point()));
    const QString otherwise = results().point()->status == PointStatus::Ok
                                  ? tr("The selected point, %1, is not in these plots.").arg(caption)
                                  : caption + ": " + toQt(results().point()->reason);
    m_plots->markPoint(point, costs == m_costs.end() ? otherwise : costsRemark(m_scaling, *costs));
}

QString ScalingView::presentCosts() {
    m_costsTable->present(m_scaling, m_costs, results().point()->id);
    // The column may be too narrow for the selected row's limits.
    const auto own = std::ranges::find(m_costs, std::optional(results().point()->id), &SeriesCosts::point);
    const QString limits = own == m_costs.end() ? QString() : limitsText(*own);
    m_costsNote->setText(
        (limits.isEmpty() ? limits : toQt(m_scaling.series[own->series].label) + ": " + limits + ".\n") +
        costsNote(m_scaling, *results().point()) + "\n" + conditions());
    return m_costs.empty() ? tr("No point here has a time. Curves gives the reasons.") : QString();
}

QString ScalingView::presentWinners() {
    std::optional<WinnerMap> map = winnerMapOf(*results().session(), m_lists.wanted(), m_lists.wantedUpParam());
    m_lists.show(m_scaling, map ? map->upParam : "", false);
    if (!map) {
        return tr("A map of the winners needs two swept parameters. Sweep a second one, and press Run.");
    }
    m_winners->present(std::move(*map), results().point()->id);
    return {};
}

void ScalingView::offerSeries() {
    QMenu& menu = *m_series->menu();
    if (menu.isVisible()) {
        return;
    }
    menu.clear();
    offerFrameworks(menu);
    std::size_t shown = 0;
    for (const Series& series : m_scaling.series) {
        QAction* action = menu.addAction(withoutMnemonics(toQt(series.label)));
        action->setData(toQt(series.label));
        action->setProperty(kLabels, QStringList{toQt(series.label)});
        action->setCheckable(true);
        action->setChecked(!m_choices.hidden.contains(series.label));
        shown += action->isChecked() ? 1 : 0;
    }
    menu.addSeparator();
    menu.addAction(tr("Show all"))->setEnabled(shown < m_scaling.series.size());
    m_series->setText(shown == m_scaling.series.size() ? tr("Series")
                                                       : tr("%1 of %2 series").arg(shown).arg(m_scaling.series.size()));
}

void ScalingView::offerFrameworks(QMenu& menu) {
    std::map<QString, QStringList> labelsOf;
    for (const Series& series : m_scaling.series) {
        labelsOf[series.way ? toQt(series.strategy).section('/', 0, 0) : "opscope"] += toQt(series.label);
    }
    if (labelsOf.size() < 2) {
        return;
    }
    for (const auto& [framework, labels] : labelsOf) {
        QAction* action = menu.addAction(withoutMnemonics(tr("All of %1").arg(framework)));
        action->setData(framework);
        action->setProperty(kLabels, labels);
        action->setCheckable(true);
        action->setChecked(!areHidden(m_choices, labels));
    }
    menu.addSeparator();
}

/// Hides them, unless they all are hidden. No labels stand for showing every series.
void ScalingView::toggleSeries(const QStringList& labels) {
    const bool shows = areHidden(m_choices, labels);
    if (labels.isEmpty()) {
        m_choices.hidden.clear();
    }
    for (const QString& label : labels) {
        if (shows) {
            m_choices.hidden.erase(label.toStdString());
        } else {
            m_choices.hidden.insert(label.toStdString());
        }
    }
    // Queued, since it replaces the menu's actions.
    QMetaObject::invokeMethod(this, &ScalingView::refresh, Qt::QueuedConnection);
}

void ScalingView::writePicture(const std::filesystem::path& path) {
    if (page() == Page::Curves) {
        m_plots->exportTo(exportHeading(false), path);
        return;
    }
    Picture picture(exportHeading(false));
    WinnerPlot winners;
    if (page() == Page::Costs) {
        m_costsTable->addTo(picture);
        picture.addNote(costsNote(m_scaling, *results().point()));
        picture.addNote(conditions());
    } else {
        winners.present(m_winners->map(), std::nullopt);
        winners.resize(Picture::kWidth, winners.comfortableHeight());
        picture.add(winners.height(), [&](QPainter& painter) { winners.paint(painter); });
        picture.addNote(missingNotes(winners.map()).join('\n'));
    }
    picture.write(path);
}

CsvTable ScalingView::tableOfData() {
    if (page() == Page::Curves) {
        m_iterations.addTo(m_scaling, *results().session());
        return scalingTable(*results().session(), m_scaling);
    }
    return page() == Page::Costs ? costsTable(m_scaling, m_costs) : winnerTable(m_winners->map());
}

} // namespace opscope::views
