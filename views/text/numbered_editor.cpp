#include "views/text/numbered_editor.h"

#include "views/theme/theme.h"

#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kGutterMargin = 8;

} // namespace

NumberedEditor::NumberedEditor(QWidget* parent) : QPlainTextEdit(parent), m_gutter(new QWidget(this)) {
    setFont(codeFont(12));
    setTabChangesFocus(true);
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &NumberedEditor::fitGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    fitGutter();
}

void NumberedEditor::replaceText(const QString& text) {
    const TextPosition place{static_cast<std::size_t>(textCursor().blockNumber()) + 1,
                             static_cast<std::size_t>(textCursor().positionInBlock()) + 1};
    const int scrolled = verticalScrollBar()->value();
    setPlainText(text);
    setTextCursor(cursorAt(place));
    verticalScrollBar()->setValue(scrolled);
}

QTextCursor NumberedEditor::cursorAt(TextPosition place) const {
    const QTextBlock line = document()->findBlockByNumber(std::min(static_cast<int>(place.line), blockCount()) - 1);
    // A column counts characters, of which some take two of Qt's positions.
    const std::u32string before = line.text().toStdU32String().substr(0, place.column - 1);
    QTextCursor cursor(line);
    cursor.setPosition(line.position() + static_cast<int>(QString::fromStdU32String(before).size()));
    return cursor;
}

void NumberedEditor::moveCursorTo(TextPosition place) {
    setTextCursor(cursorAt(place));
    centerCursor();
}

void NumberedEditor::markFault(std::optional<TextPosition> place) {
    QList<QTextEdit::ExtraSelection> marks;
    if (place) {
        QTextEdit::ExtraSelection line{cursorAt(*place), {}};
        QTextEdit::ExtraSelection letter = line;
        line.format.setBackground(colours().dangerTint);
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
        letter.cursor.movePosition(letter.cursor.atBlockEnd() ? QTextCursor::Left : QTextCursor::Right,
                                   QTextCursor::KeepAnchor);
        letter.format.setBackground(withAlpha(colours().danger, 0x60));
        marks = {line, letter};
    }
    setExtraSelections(marks);
}

void NumberedEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fitGutter();
}

void NumberedEditor::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
        QPlainTextEdit::keyPressEvent(event);
        return;
    }
    static const QRegularExpression kIndent("^[ \t]*");
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    insertPlainText("\n" + kIndent.match(before).captured());
    ensureCursorVisible();
}

bool NumberedEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_gutter && event->type() == QEvent::Paint) {
        paintGutter();
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void NumberedEditor::fitGutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 2 * kGutterMargin;
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void NumberedEditor::paintGutter() {
    QPainter painter(m_gutter);
    for (QTextBlock line = firstVisibleBlock(); line.isValid(); line = line.next()) {
        const double top = blockBoundingGeometry(line).translated(contentOffset()).top();
        if (top > m_gutter->height()) {
            break;
        }
        drawLine(painter, QRectF(0, top, m_gutter->width() - kGutterMargin, fontMetrics().height()),
                 QString::number(line.blockNumber() + 1), font(),
                 line == textCursor().block() ? colours().text : colours().muted, Qt::AlignRight);
    }
}

} // namespace opscope::views
