#pragma once

#include <QString>

class QLabel;
class QPushButton;
class QWidget;

namespace opscope::views {

/// A label that never reads its text as HTML. The style sheet knows the roles.
QLabel* plainLabel(const QString& text, const char* role = "");
/// Changes the role of a widget that may be on screen already.
void setRole(QWidget& widget, const char* role);
/// A button without a frame. A click leaves the focus where it is.
QPushButton* quietButton(const QString& name, const QString& text, const QString& toolTip);
/// One line of the user's text for a menu or a button, which would otherwise read its & and its tabs.
QString menuText(const QWidget& widget, const QString& text, int width, Qt::TextElideMode cut);

} // namespace opscope::views
