#include "views/scaling/scaling_plots.h"

#include "views/scaling/point_steps.h"
#include "views/scaling/scaling_chart.h"
#include "views/theme/text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

constexpr double kZoomPerStep = 1.4;

} // namespace

ScalingPlots::ScalingPlots(QComboBox* left, QComboBox* right) : m_chart(new ScalingChart), m_titles{left, right} {
    setObjectName("plots");
    setAccessibleName(tr("Plots against size. The arrow keys select a point"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addWidget(m_chart);
    m_chart->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_chart->setFocusPolicy(Qt::NoFocus);
    for (QComboBox* title : m_titles) {
        title->setParent(this);
        title->setStyleSheet("QComboBox { font-weight: 600; padding: 3px 6px; }"
                             "QComboBox:!hover:!focus { border-color: transparent; }");
    }
    connect(m_chart, &QCustomPlot::afterLayout, this, &ScalingPlots::placeTitles);
}

void ScalingPlots::present(const Scaling& scaling, const PlotChoices& choices) {
    m_scaling = scaling;
    m_choices = choices;
    m_chart->present(scaling, choices);
}

void ScalingPlots::markPoint(PointId point, const QString& remark) {
    m_marked = point;
    m_chart->mark(point, remark);
    setAccessibleDescription(m_chart->describe(point, 1) + '\n' + remark);
}

void ScalingPlots::showWhole() {
    m_chart->setZoom({});
}

void ScalingPlots::placeTitles() {
    constexpr int kTextInset = 7;
    for (std::size_t side = 0; QComboBox * title : m_titles) {
        const QRect frame = m_chart->frame(side++);
        title->move(frame.left() - kTextInset, frame.top() - ScalingChart::kTitleHeight + 2);
        title->setFixedSize(std::clamp(frame.width() + (4 * kTextInset), 0, title->sizeHint().width()),
                            ScalingChart::kTitleHeight - 6);
    }
}

std::optional<QPoint> ScalingPlots::positionOf(PointId point) const {
    const std::optional<QPointF> pixel = m_chart->positionOf(point, 1);
    return pixel ? std::optional(pixel->toPoint()) : std::nullopt;
}

std::optional<QPoint> ScalingPlots::positionOfName(const std::string& series) const {
    const auto name = m_chart->names().find(series);
    return name == m_chart->names().end() ? std::nullopt : std::optional(name->second.center().toPoint());
}

QString ScalingPlots::toolTipAt(QPointF position) const {
    return m_chart->toolTipAt(position);
}

std::string ScalingPlots::nameAt(QPointF position) const {
    for (const auto& [name, box] : m_chart->names()) {
        if (box.contains(position)) {
            return name;
        }
    }
    return {};
}

void ScalingPlots::exportTo(const QString& heading, const std::filesystem::path& path) const {
    ScalingChart chart(heading);
    chart.present(m_scaling, m_choices);
    chart.setZoom(m_chart->zoom());
    chart.exportTo(path);
}

bool ScalingPlots::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(toolTipAt(help->pos())), this);
        return true;
    }
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
        m_chart->replot(QCustomPlot::rpQueuedReplot);
    }
    return QWidget::event(event);
}

void ScalingPlots::step(int key) {
    const std::optional<Stop> next = stepFrom(m_chart->shown(), m_choices.right, m_marked, key);
    if (!next) {
        return;
    }
    const double inSight = sizeScale(m_scaling, m_chart->zoom()).fractionOf(next->x);
    if (std::isfinite(inSight) && (inSight < 0 || inSight > 1)) {
        m_chart->setZoom(m_chart->zoom().shifted(inSight - 0.5));
    }
    emit pointChosen(static_cast<qint64>(next->id));
}

void ScalingPlots::keyPressEvent(QKeyEvent* event) {
    const std::optional<QPointF> marked = m_marked ? m_chart->positionOf(*m_marked, 1) : std::nullopt;
    const double around = marked ? (marked->x() - m_chart->frame(1).left()) / m_chart->frame(1).width() : 0.5;
    switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_Right:
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_Home:
    case Qt::Key_End:
        step(event->key());
        break;
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        m_chart->setZoom(m_chart->zoom().magnified(kZoomPerStep, around));
        break;
    case Qt::Key_Minus:
        m_chart->setZoom(m_chart->zoom().magnified(1 / kZoomPerStep, around));
        break;
    case Qt::Key_0:
        showWhole();
        break;
    default:
        QWidget::keyPressEvent(event);
    }
}

void ScalingPlots::wheelEvent(QWheelEvent* event) {
    const QRect frame = m_chart->frame(m_chart->sideAt(event->position()));
    const double around = std::clamp((event->position().x() - frame.left()) / frame.width(), 0.0, 1.0);
    const double steps = static_cast<double>(event->angleDelta().y()) / int{QWheelEvent::DefaultDeltasPerStep};
    m_chart->setZoom(m_chart->zoom().magnified(std::pow(kZoomPerStep, steps), around));
}

void ScalingPlots::mousePressEvent(QMouseEvent* event) {
    m_grip = event->position();
    m_isDragging = false;
}

void ScalingPlots::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (!event->buttons().testFlag(Qt::LeftButton) || m_chart->zoom().isWhole()) {
        const bool canClick = m_chart->pointAt(position) || !nameAt(position).empty();
        setCursor(canClick ? Qt::PointingHandCursor : Qt::ArrowCursor);
    } else if (m_isDragging || std::abs(position.x() - m_grip.x()) >= QApplication::startDragDistance()) {
        m_isDragging = true;
        setCursor(Qt::ClosedHandCursor);
        m_chart->setZoom(m_chart->zoom().shifted((m_grip.x() - position.x()) / m_chart->frame(1).width()));
        m_grip = position;
    }
}

void ScalingPlots::mouseReleaseEvent(QMouseEvent* event) {
    if (std::exchange(m_isDragging, false) || event->button() != Qt::LeftButton) {
        unsetCursor();
    } else if (const std::string name = nameAt(event->position()); !name.empty()) {
        emit seriesToggled(toQt(name));
    } else if (const std::optional<PointId> point = m_chart->pointAt(event->position())) {
        emit pointChosen(static_cast<qint64>(*point));
    }
}

void ScalingPlots::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    showWhole();
    m_isDragging = true; // What now lies under the mouse was not aimed at.
}

} // namespace opscope::views
