#include "views/findings/card.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace opscope::views {

Card::Card(const QString& name, const char* role) : m_column(new QVBoxLayout(this)) {
    setObjectName(name);
    setProperty("role", role);
    m_column->setContentsMargins(10, 8, 10, 9);
    m_column->setSpacing(5);
}

QLabel* Card::addText(const QString& name, const QString& text, const char* role) {
    QLabel* label = wrappedLabel(name, text, role);
    m_column->addWidget(label);
    return label;
}

QLabel* wrappedLabel(const QString& name, const QString& text, const char* role) {
    QLabel* label = plainLabel(text, role);
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QPushButton* linkButton(const QString& name, const QString& text, const QString& toolTip, int mostWidth) {
    const QString shown = QFontMetrics(textFont(12)).elidedText(text.simplified(), Qt::ElideMiddle, mostWidth);
    QPushButton* button = quietButton(name, withoutMnemonics(shown), toolTip);
    button->setProperty("role", "link");
    button->setCursor(Qt::PointingHandCursor);
    button->setMinimumWidth(1);
    return button;
}

} // namespace opscope::views
