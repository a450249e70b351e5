#include "views/results/point_chooser.h"

#include "engine/analysis/point_text.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <QAbstractItemView>

namespace opscope::views {

PointChooser::PointChooser(Results& results, QWidget* parent) : CompactList(parent), m_results(results) {
    setObjectName("point");
    setAccessibleName(tr("Point"));
    setSizeAdjustPolicy(QComboBox::AdjustToContents);
    setToolTip(tr("The point that every view describes: one strategy on one device at one size"));
    setMinimumWidth(140);
    setPlaceholderText(tr("No points yet"));
    connect(this, &QComboBox::activated, this, [this] { m_results.selectPoint(PointId{currentData().toLongLong()}); });
    connect(&results, &Results::pointChanged, this, &PointChooser::refresh);
}

void PointChooser::showEvent(QShowEvent* event) {
    refresh();
    CompactList::showEvent(event);
}

void PointChooser::refresh() {
    if (isVisible() && !view()->isVisible()) {
        fill();
    }
}

void PointChooser::fill() {
    clear();
    const Point* shown = m_results.point();
    setEnabled(shown != nullptr);
    if (shown == nullptr) {
        return;
    }
    for (const Point& point : m_results.session()->points) {
        const QString status = point.status == PointStatus::Ok ? "" : " (" + toQt(statusName(point.status)) + ")";
        addItem(toQt(pointCaption(*m_results.session(), point)) + status, static_cast<qint64>(point.id));
    }
    setCurrentIndex(findData(static_cast<qint64>(shown->id)));
}

} // namespace opscope::views
