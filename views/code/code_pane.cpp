#include "views/code/code_pane.h"

#include "engine/analysis/code_text.h"
#include "views/code/code_colours.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QSyntaxHighlighter>
#include <QTextBlock>
#include <QToolTip>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr int kFontPixels = 12;
constexpr int kNumberWidth = 44;
constexpr int kMarginGap = 10;
constexpr int kWidestNode = 150;
/// Each mark costs time in every repaint.
constexpr qsizetype kMostMarkedMatches = 1000;

/// The window may have its own actions for these, and a pane that is read-only does not claim them by itself.
constexpr std::array kOwnShortcuts{QKeySequence::Copy, QKeySequence::SelectAll, QKeySequence::Find,
                                   QKeySequence::FindNext, QKeySequence::FindPrevious};

class Highlighter : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, const CodeListing& listing)
        : QSyntaxHighlighter(document), m_listing(listing) {}

protected:
    void highlightBlock(const QString& text) override {
        for (const QTextLayout::FormatRange& range : colouredTokens(text, m_listing, currentBlock().blockNumber())) {
            setFormat(range.start, range.length, range.format);
        }
    }

private:
    const CodeListing& m_listing;
};

/// A plan names its nodes itself. Generated source cannot, as it holds no text of the user's.
int nodesWidth(const CodeListing& listing) {
    const QFontMetrics metrics(textFont(kFontPixels - 1));
    int width = 0;
    for (const LineOwner& owner : listing.owners) {
        width = std::max(width, metrics.horizontalAdvance(toQt(owner.node)) + kMarginGap + 1);
    }
    return listing.language == CodeLanguage::Plan ? 0 : std::min(width, kWidestNode);
}

} // namespace

CodePane::CodePane(QWidget* parent)
    : QPlainTextEdit(parent), m_margin(new QWidget(this)), m_highlighter(new Highlighter(document(), m_listing)) {
    setObjectName("code");
    setAccessibleName(tr("Code of the selected point"));
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setLineWrapMode(NoWrap);
    setFont(codeFont(kFontPixels));
    document()->setDocumentMargin(0);
    m_margin->installEventFilter(this);
    connect(this, &QPlainTextEdit::updateRequest, m_margin, qOverload<>(&QWidget::update));
}

void CodePane::present(const CodeListing& listing) {
    if (listing == m_listing) {
        return;
    }
    // The same listing of another point, or the next pass, is best compared at the same place.
    const bool isAlike = listing.language == m_listing.language &&
                         (listing.language == CodeLanguage::Plan || listing.name == m_listing.name);
    const int scrolled = isAlike ? verticalScrollBar()->value() : 0;
    m_listing = listing;
    m_marked.clear();
    setPlainText(toQt(listing.text).chopped(listing.text.ends_with('\n') ? 1 : 0));
    verticalScrollBar()->setValue(scrolled);
    setViewportMargins(kNumberWidth + kMarginGap + nodesWidth(listing), 0, 0, 0);
    placeMargin();
    findMatches();
}

void CodePane::markLines(const std::function<bool(const LineOwner&)>& isMarked) {
    std::set<int> marked;
    for (const LineOwner& owner : m_listing.owners) {
        if (owner.line >= 0 && owner.line < blockCount() && isMarked(owner)) {
            marked.insert(static_cast<int>(owner.line));
        }
    }
    if (marked == m_marked) {
        return;
    }
    m_marked = std::move(marked);
    const auto next = m_marked.lower_bound(verticalScrollBar()->value());
    if (!m_marked.empty() &&
        (next == m_marked.end() || *next >= verticalScrollBar()->value() + verticalScrollBar()->pageStep())) {
        verticalScrollBar()->setValue(*m_marked.begin() - 2);
    }
    paintMarks();
}

void CodePane::paintMarks() {
    QList<QTextEdit::ExtraSelection> marks;
    for (const int line : m_marked) {
        QTextEdit::ExtraSelection& mark = marks.emplace_back();
        mark.cursor = QTextCursor(document()->findBlockByNumber(line));
        mark.format.setBackground(colours().tint);
        mark.format.setProperty(QTextFormat::FullWidthSelection, true);
    }
    for (const int start : m_matches.mid(0, kMostMarkedMatches)) {
        QTextEdit::ExtraSelection& mark = marks.emplace_back();
        mark.cursor = QTextCursor(document());
        mark.cursor.setPosition(start);
        mark.cursor.setPosition(start + static_cast<int>(m_sought.size()), QTextCursor::KeepAnchor);
        mark.format.setBackground(colours().blocked);
        mark.format.setForeground(colours().text);
    }
    setExtraSelections(marks);
    m_margin->update();
}

void CodePane::findMatches() {
    m_matches.clear();
    const QString text = m_sought.isEmpty() ? QString() : toPlainText();
    for (qsizetype at = 0; !m_sought.isEmpty() && (at = text.indexOf(m_sought, at, Qt::CaseInsensitive)) >= 0;
         at += m_sought.size()) {
        m_matches += static_cast<int>(at);
    }
    paintMarks();
    emit matchesChanged(m_sought.isEmpty() ? QString() : tr("%1 found").arg(m_matches.size()));
}

void CodePane::search(const QString& text) {
    m_sought = text;
    findMatches();
    QTextCursor cursor = textCursor();
    cursor.setPosition(cursor.selectionStart());
    setTextCursor(cursor);
    stepToMatch(1);
}

void CodePane::stepToMatch(int direction) {
    if (m_matches.isEmpty()) {
        return;
    }
    const QTextCursor cursor = textCursor();
    const int from = direction > 0 ? cursor.selectionEnd() : cursor.selectionStart();
    const qsizetype next = std::ranges::lower_bound(m_matches, from) - m_matches.begin();
    selectMatch((next + m_matches.size() - (direction > 0 ? 0 : 1)) % m_matches.size());
}

void CodePane::selectMatch(qsizetype index) {
    QTextCursor cursor = textCursor();
    cursor.setPosition(m_matches[index]);
    cursor.setPosition(m_matches[index] + static_cast<int>(m_sought.size()), QTextCursor::KeepAnchor);
    setTextCursor(cursor);
    emit matchesChanged(tr("%1 of %2").arg(index + 1).arg(m_matches.size()));
}

void CodePane::chooseLine(int line) {
    if (const LineOwner* owner = mainOwnerOf(m_listing, line)) {
        emit nodeChosen(toQt(owner->node));
    }
}

QString CodePane::toolTipAt(int y) const {
    QStringList ops;
    for (const LineOwner& owner : ownersOf(m_listing, cursorForPosition({0, y}).blockNumber())) {
        ops += toQt(owner.node + ": " + owner.op);
    }
    ops.removeDuplicates();
    return ops.join('\n');
}

void CodePane::placeMargin() {
    m_margin->setGeometry(0, 0, viewportMargins().left(), viewport()->height());
}

void CodePane::paintMargin() {
    QPainter painter(m_margin);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF text = blockBoundingGeometry(block).translated(contentOffset());
        const QRectF line(0, text.top(), m_margin->width(), block.layout()->boundingRect().height());
        if (line.top() > m_margin->height()) {
            break;
        }
        const bool isMarked = m_marked.contains(block.blockNumber());
        if (isMarked) {
            painter.fillRect(line, colours().tint);
            painter.fillRect(QRectF(line.topLeft(), QSizeF(3, line.height())), colours().accent);
        }
        const QColor colour = isMarked ? colours().accent : colours().muted;
        drawLine(painter, QRectF(line.topLeft(), QSizeF(kNumberWidth, line.height())),
                 QString::number(block.blockNumber() + 1), codeFont(kFontPixels - 1), colour, Qt::AlignRight);
        const LineOwner* owner = mainOwnerOf(m_listing, block.blockNumber());
        if (owner != nullptr && m_listing.language != CodeLanguage::Plan) {
            drawLine(painter, line.adjusted(kNumberWidth + kMarginGap, 0, -kMarginGap, 0), toQt(owner->node),
                     textFont(kFontPixels - 1), colour);
        }
    }
}

bool CodePane::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride &&
        std::ranges::any_of(kOwnShortcuts, [&](auto keys) { return static_cast<QKeyEvent*>(event)->matches(keys); })) {
        event->accept();
        return true;
    }
    if (event->type() == QEvent::PaletteChange && !m_listing.text.empty()) {
        m_highlighter->rehighlight();
        paintMarks();
    }
    return QPlainTextEdit::event(event);
}

bool CodePane::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_margin) {
        return QPlainTextEdit::eventFilter(watched, event);
    }
    if (event->type() == QEvent::Paint) {
        paintMargin();
    } else if (event->type() == QEvent::MouseButtonPress) {
        setTextCursor(cursorForPosition({0, static_cast<QMouseEvent*>(event)->position().toPoint().y()}));
        chooseLine(textCursor().blockNumber());
    } else if (event->type() == QEvent::ToolTip || event->type() == QEvent::Wheel) {
        return viewportEvent(event);
    }
    return false;
}

bool CodePane::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto& request = *static_cast<QHelpEvent*>(event);
        QToolTip::showText(request.globalPos(), plainToolTip(toolTipAt(request.y())), this);
        return true;
    }
    return QPlainTextEdit::viewportEvent(event);
}

void CodePane::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    placeMargin();
}

void CodePane::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Find)) {
        emit findWanted();
    } else if (event->matches(QKeySequence::FindNext)) {
        findNext();
    } else if (event->matches(QKeySequence::FindPrevious)) {
        findPrevious();
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        chooseLine(textCursor().blockNumber());
    } else {
        QPlainTextEdit::keyPressEvent(event);
    }
}

void CodePane::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !textCursor().hasSelection()) {
        chooseLine(textCursor().blockNumber());
    }
}

} // namespace opscope::views
