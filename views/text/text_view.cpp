#include "views/text/text_view.h"

#include "engine/errors.h"
#include "engine/workload/text_places.h"
#include "views/state/document.h"
#include "views/text/json_highlighter.h"
#include "views/text/numbered_editor.h"
#include "views/text/workload_text.h"
#include "views/theme/widgets.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QTimer>

namespace opscope::views {
namespace {

constexpr int kPauseMs = 300;

} // namespace

TextView::TextView(const Document& document, WorkloadText& text, QWidget* parent)
    : QWidget(parent), m_document(document), m_text(text), m_editor(new NumberedEditor),
      m_highlighter(new JsonHighlighter(m_editor->document())), m_status(plainLabel({}, "muted")),
      m_place(plainLabel({}, "muted")),
      m_apply(quietButton("apply text", tr("Apply"), tr("Make the text one step of the history (Ctrl+Enter)"))),
      m_discard(quietButton("discard text", tr("Discard typing"), tr("Show the workload as the canvas has it"))),
      m_pause(new QTimer(this)) {
    arrange();
    addCommands();
    m_pause->setSingleShot(true);
    m_pause->setInterval(kPauseMs);
    m_editor->installEventFilter(this);
    connect(m_editor, &QPlainTextEdit::textChanged, this, &TextView::takeTyping);
    connect(m_editor, &QPlainTextEdit::cursorPositionChanged, this, [this] {
        const QTextCursor cursor = m_editor->textCursor();
        m_place->setText(tr("line %1, column %2").arg(cursor.blockNumber() + 1).arg(cursor.positionInBlock() + 1));
    });
    connect(&text, &WorkloadText::changed, this, &TextView::followText);
    connect(&document, &Document::selectionChanged, this, &TextView::goToSelection);
    connect(m_pause, &QTimer::timeout, this, &TextView::refresh);
    connect(m_apply, &QPushButton::clicked, this, &TextView::applyOrPointOut);
    connect(m_discard, &QPushButton::clicked, this, [this] {
        m_editor->setFocus();
        m_text.discard();
    });
}

void TextView::arrange() {
    m_editor->setObjectName("text");
    m_editor->setAccessibleName(tr("The workload as JSON"));
    m_status->setObjectName("text status");
    m_status->setWordWrap(true);
    m_status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* strip = new QFrame;
    strip->setObjectName("textStrip");
    auto* row = new QHBoxLayout(strip);
    row->setContentsMargins(12, 2, 8, 2);
    row->addWidget(m_status, 1);
    row->addWidget(m_place);
    row->addWidget(m_apply);
    row->addWidget(m_discard);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(m_editor, 1);
    column->addWidget(strip);
    setFocusProxy(m_editor);
}

void TextView::addCommands() {
    // The editor handles these keys itself, so the entries only name them.
    addAction(tr("Cu&t\tCtrl+X"), m_editor, &QPlainTextEdit::cut);
    addAction(tr("&Copy\tCtrl+C"), m_editor, &QPlainTextEdit::copy);
    addAction(tr("&Paste\tCtrl+V"), m_editor, &QPlainTextEdit::paste);
    addAction(tr("Select &all\tCtrl+A"), m_editor, &QPlainTextEdit::selectAll);
    addAction(tr("Appl&y the text\tCtrl+Enter"), this, &TextView::applyOrPointOut);
}

void TextView::takeTyping() {
    // Highlighting also counts as a change of the text.
    if (!m_isCopying && isVisible()) {
        const QScopedValueRollback copying(m_isCopying, true);
        m_text.type(m_editor->toPlainText());
    }
}

void TextView::followText() {
    m_apply->setEnabled(m_text.hasTyping());
    m_discard->setEnabled(m_text.hasTyping());
    if (m_isCopying) {
        m_pause->start();
    } else if (isVisible()) {
        refresh();
    }
}

void TextView::refresh() {
    if (const QString text = m_text.text(); text != m_editor->toPlainText()) {
        const QScopedValueRollback copying(m_isCopying, true);
        m_editor->replaceText(text);
    }
    showStatus();
}

void TextView::showStatus() {
    const std::optional<TextFault> fault = m_text.fault();
    QString status = tr("The same workload as on the canvas. Type here to edit it.");
    if (fault) {
        status = fault->message;
    } else if (m_text.hasTyping()) {
        status = tr("Not applied yet. Press Ctrl+Enter, or leave the text.");
    }
    if (m_text.isOvertaken()) {
        status += tr("\nThe workload was edited elsewhere meanwhile. Applying this text takes those edits back.");
    }
    m_status->setText(status);
    setRole(*m_status, fault ? "fault" : "muted");
    m_editor->markFault(fault ? fault->place : std::nullopt);
}

void TextView::applyOrPointOut() {
    m_editor->setFocus();
    if (!m_text.apply()) {
        goToFault();
    }
}

void TextView::goToFault() {
    refresh();
    m_editor->setFocus();
    if (const std::optional<TextFault> fault = m_text.fault(); fault && fault->place) {
        m_editor->moveCursorTo(*fault->place);
    }
}

void TextView::goToSelection() {
    if (!isVisible() || m_text.hasTyping() || m_document.selection().empty()) {
        return;
    }
    try {
        if (const auto place = placeOfNode(m_text.text().toStdString(), m_document.selection().front())) {
            m_editor->moveCursorTo(*place);
        }
    } catch (const Error&) {
        showStatus(); // It is nested too deep to be read back.
    }
}

void TextView::showEvent(QShowEvent* /*event*/) {
    followText();
    goToSelection();
}

void TextView::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) {
        m_text.apply();
    }
}

void TextView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        QTimer::singleShot(0, this, [this] {
            const QScopedValueRollback copying(m_isCopying, true);
            m_highlighter->rehighlight();
            showStatus();
        });
    }
}

bool TextView::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent*>(event)->reason();
        if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason &&
            !isAncestorOf(QApplication::focusWidget())) {
            m_text.apply();
        }
    } else if (event->type() == QEvent::ShortcutOverride) {
        // With no typing to take back or bring back, undo and redo belong to the document.
        const auto* key = static_cast<QKeyEvent*>(event);
        const bool isRedo = key->matches(QKeySequence::Redo) && !m_editor->document()->isRedoAvailable();
        return !m_text.hasTyping() && (key->matches(QKeySequence::Undo) || isRedo);
    } else if (event->type() == QEvent::KeyPress) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if ((key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) &&
            key->modifiers().testFlag(Qt::ControlModifier)) {
            applyOrPointOut();
            return true;
        }
    }
    return false;
}

} // namespace opscope::views
