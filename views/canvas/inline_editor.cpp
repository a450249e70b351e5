#include "views/canvas/inline_editor.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QTreeWidget>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kListWidth = 280;
constexpr int kListRows = 6;
constexpr int kEdge = 4;

QString boxStyle(const char* widget, const QColor& border) {
    return QString("%1 { background: %2; border: 1px solid %3; border-radius: 4px; }")
        .arg(widget, colours().paper.name(), border.name());
}

} // namespace

InlineEditor::InlineEditor(Task task, QWidget& canvas)
    : QPlainTextEdit(task.text, &canvas), m_task(std::move(task)), m_completions(new QTreeWidget(&canvas)) {
    setObjectName("inline editor");
    setAccessibleName(m_task.name);
    setFont(m_task.font);
    setStyleSheet(boxStyle("QPlainTextEdit", colours().accent));
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setLineWrapMode(m_task.hasLines ? WidgetWidth : NoWrap);
    document()->setDocumentMargin(m_task.hasLines ? 8 : 3);
    selectAll();

    m_completions->setObjectName("completions");
    m_completions->setAccessibleName(tr("Completions"));
    m_completions->setStyleSheet(boxStyle("QTreeView", colours().muted) +
                                 "QTreeView::item { padding: 2px 4px; border: none; }");
    m_completions->setColumnCount(2);
    m_completions->setHeaderHidden(true);
    m_completions->setRootIsDecorated(false);
    m_completions->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    m_completions->setFocusPolicy(Qt::NoFocus);
    m_completions->setFocusProxy(this);
    m_completions->hide();
    connect(m_completions, &QTreeWidget::itemClicked, this, &InlineEditor::takeCompletion);
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        if (m_task.tryOut) {
            m_task.tryOut(toPlainText());
        }
        fitText();
        offerCompletions(false);
    });
    show();
    setFocus();
}

void InlineEditor::place(const QRect& field, const QRect& card) {
    m_field = field;
    m_card = card;
    fitText();
    m_completions->hide();
}

void InlineEditor::fitText() {
    const QRect room = parentWidget()->rect().adjusted(kEdge, kEdge, -kEdge, -kEdge);
    const int textWidth = m_task.hasLines ? 220 : fontMetrics().horizontalAdvance(toPlainText()) + 30;
    const int lines = m_task.hasLines ? std::max(document()->lineCount(), 2) : 1;
    const int height = (lines * fontMetrics().lineSpacing()) + (2 * qCeil(document()->documentMargin())) + 3;
    const QSize size = QSize(std::max({m_field.width(), textWidth, 140}), height).boundedTo(room.size());
    // A formula's error stands right below it.
    const int top = m_task.hasLines ? m_field.top() : m_field.bottom() - size.height();
    setGeometry({QPoint(std::max(room.left(), std::min(m_field.left(), room.right() - size.width())),
                        std::max(room.top(), std::min(top, room.bottom() - size.height()))),
                 size});
}

void InlineEditor::finish() {
    if (std::exchange(m_isClosing, true)) {
        return;
    }
    const bool isTaken = toPlainText() == m_task.text || m_task.commit(toPlainText());
    m_isClosing = false;
    if (isTaken) {
        cancel();
    }
}

void InlineEditor::cancel() {
    if (std::exchange(m_isClosing, true)) {
        return;
    }
    if (hasFocus()) {
        parentWidget()->setFocus();
    }
    for (QWidget* widget : std::initializer_list<QWidget*>{m_completions, this}) {
        widget->hide();
        widget->deleteLater();
    }
    if (m_task.onClose) {
        m_task.onClose();
    }
}

void InlineEditor::keyPressEvent(QKeyEvent* event) {
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (m_completions->isVisible() && steerCompletions(isEnter ? Qt::Key_Return : event->key())) {
        return;
    }
    if (isEnter && m_task.hasLines && event->modifiers().testFlag(Qt::ShiftModifier)) {
        insertPlainText("\n");
    } else if (isEnter || event->key() == Qt::Key_Tab) {
        finish();
    } else if (event->key() == Qt::Key_Escape) {
        cancel();
    } else if (event->key() == Qt::Key_Space && event->modifiers().testFlag(Qt::ControlModifier)) {
        offerCompletions(true);
    } else {
        m_completions->hide();
        QPlainTextEdit::keyPressEvent(event);
    }
    event->accept(); // The canvas has its own meaning for keys.
}

void InlineEditor::focusOutEvent(QFocusEvent* event) {
    QPlainTextEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason && event->reason() != Qt::ActiveWindowFocusReason) {
        finish();
    }
}

std::string InlineEditor::beforeCursor() const {
    return toPlainText().left(textCursor().position()).toStdString();
}

void InlineEditor::offerCompletions(bool isAskedFor) {
    const std::string before = beforeCursor();
    const std::string_view word = wordAtEnd(before);
    const bool isWanted = m_task.complete && (isAskedFor || !word.empty());
    const std::vector<Completion> found = isWanted ? m_task.complete(before) : std::vector<Completion>();
    m_completions->clear();
    m_hasSteered = isAskedFor;
    if (found.empty() || (found.size() == 1 && found.front().text == word)) {
        m_completions->hide();
        return;
    }
    for (const Completion& completion : found) {
        auto* item = new QTreeWidgetItem(m_completions, {toQt(completion.text), toQt(completion.detail)});
        item->setFont(0, codeFont(12));
        item->setForeground(1, colours().muted);
    }
    m_completions->setCurrentItem(m_completions->topLevelItem(0));
    const int height = (std::min(static_cast<int>(found.size()), kListRows) * m_completions->sizeHintForRow(0)) + 6;
    const QRect room = parentWidget()->rect();
    QPoint corner(x(), std::max(m_card.bottom(), geometry().bottom()) + kEdge);
    if (corner.y() + height > room.bottom()) {
        corner.setY(y() - kEdge - height);
    }
    if (corner.y() < 0) {
        corner = {m_card.right() + kEdge, std::min(geometry().bottom() + kEdge, room.bottom() - height)};
    }
    m_completions->setGeometry(std::min(corner.x(), room.right() - kListWidth), corner.y(), kListWidth, height);
    m_completions->show();
    m_completions->raise();
}

bool InlineEditor::steerCompletions(int key) {
    if (key == Qt::Key_Up || key == Qt::Key_Down) {
        const int count = m_completions->topLevelItemCount();
        const int row = m_completions->currentIndex().row() + (key == Qt::Key_Up ? count - 1 : 1);
        m_completions->setCurrentItem(m_completions->topLevelItem(row % count));
        m_hasSteered = true;
    } else if (key == Qt::Key_Tab || (key == Qt::Key_Return && m_hasSteered)) {
        takeCompletion();
    } else if (key == Qt::Key_Escape) {
        m_completions->hide();
    } else {
        return false;
    }
    return true;
}

void InlineEditor::takeCompletion() {
    const std::string before = beforeCursor();
    insertPlainText(m_completions->currentItem()->text(0).mid(std::ssize(wordAtEnd(before))));
    m_completions->hide();
}

} // namespace opscope::views
