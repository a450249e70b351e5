#pragma once

#include <QFrame>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace opscope::views {

/// A framed column of texts and buttons, for a narrow panel.
class Card : public QFrame {
public:
    /// The style sheet knows the roles "card", "warningCard" and "trialCard".
    Card(const QString& name, const char* role);

    QVBoxLayout& column() const { return *m_column; }
    /// Plain text that wraps.
    QLabel* addText(const QString& name, const QString& text, const char* role);

private:
    QVBoxLayout* m_column;
};

/// Plain text that wraps, and never widens what holds it.
QLabel* wrappedLabel(const QString& name, const QString& text, const char* role);
/// A button that reads like a link, and cuts a user's text short.
QPushButton* linkButton(const QString& name, const QString& text, const QString& toolTip, int mostWidth);

} // namespace opscope::views
