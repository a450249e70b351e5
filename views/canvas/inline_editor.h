#pragma once

#include "engine/edit/completion.h"

#include <QPlainTextEdit>

#include <functional>

class QTreeWidget;

namespace opscope::views {

/// A text field that lies over the canvas. Enter, Tab or leaving it applies the text, and Escape drops it; then it
/// deletes itself.
class InlineEditor : public QPlainTextEdit {
public:
    struct Task {
        QString name;
        QString text;
        QFont font;
        /// Shift+Enter then starts a line.
        bool hasLines = false;
        /// False if the text was refused.
        std::function<bool(const QString&)> commit;
        /// These may be empty.
        std::function<void(const QString&)> tryOut;
        std::function<void()> onClose;
        std::function<std::vector<Completion>(const std::string& beforeCursor)> complete;
    };

    InlineEditor(Task task, QWidget& canvas);

    /// It grows from `field` with its text. The completions keep clear of `card`, where an error may stand.
    void place(const QRect& field, const QRect& card);
    /// It stays open if the text is refused.
    void finish();
    void cancel();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    std::string beforeCursor() const;
    void fitText();
    void offerCompletions(bool isAskedFor);
    bool steerCompletions(int key);
    void takeCompletion();

    Task m_task;
    QTreeWidget* m_completions;
    QRect m_field;
    QRect m_card;
    bool m_hasSteered = false;
    bool m_isClosing = false;
};

} // namespace opscope::views
