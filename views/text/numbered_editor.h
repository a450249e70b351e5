#pragma once

#include "engine/workload/source_text.h"

#include <QPlainTextEdit>

#include <optional>

namespace opscope::views {

/// An editor in the code font, with line numbers. Enter keeps the indentation, and Tab moves the focus on.
class NumberedEditor : public QPlainTextEdit {
public:
    explicit NumberedEditor(QWidget* parent = nullptr);

    /// Keeps the cursor's line and the scroll position.
    void replaceText(const QString& text);
    void moveCursorTo(TextPosition place);
    void markFault(std::optional<TextPosition> place);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTextCursor cursorAt(TextPosition place) const;
    void fitGutter();
    void paintGutter();

    QWidget* m_gutter;
};

} // namespace opscope::views
