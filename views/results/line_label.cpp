#include "views/results/line_label.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace opscope::views {

LineLabel::LineLabel(const QString& name) {
    setObjectName(name);
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(24);
}

bool LineLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
        return true;
    }
    return QLabel::event(event);
}

void LineLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawLine(painter, rect(), text(), textFont(12), colours().text);
}

} // namespace opscope::views
