#include "views/theme/widgets.h"

#include "views/theme/text.h"

#include <QCoreApplication>
#include <QLabel>
#include <QPushButton>
#include <QStyle>

namespace opscope::views {

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

void setRole(QWidget& widget, const char* role) {
    if (widget.property("role").toString() != role) {
        widget.setProperty("role", role);
        widget.style()->unpolish(&widget);
        widget.style()->polish(&widget);
        QEvent change(QEvent::StyleChange);
        QCoreApplication::sendEvent(&widget, &change);
    }
}

QPushButton* quietButton(const QString& name, const QString& text, const QString& toolTip) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", "quiet");
    button->setToolTip(plainToolTip(toolTip));
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QString menuText(const QWidget& widget, const QString& text, int width, Qt::TextElideMode cut) {
    return withoutMnemonics(widget.fontMetrics().elidedText(text.simplified(), cut, width));
}

} // namespace opscope::views
