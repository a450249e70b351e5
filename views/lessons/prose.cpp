#include "views/lessons/prose.h"

#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>
#include <QTextTable>

#include <cmath>
#include <ranges>

namespace opscope::views {
namespace {

constexpr int kLinePercent = 112;

/// Changing a fragment would upset the walk through them.
struct Span {
    int start = 0;
    int end = 0;
    QTextCharFormat format;
    bool isHeading = false;
};

std::vector<Span> spansOf(const QTextDocument& document) {
    std::vector<Span> spans;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        for (auto each = block.begin(); !each.atEnd(); ++each) {
            const QTextFragment fragment = each.fragment();
            spans.push_back({fragment.position(), fragment.position() + fragment.length(), fragment.charFormat(),
                             block.blockFormat().headingLevel() > 0});
        }
    }
    return spans;
}

QTextCursor selection(QTextDocument* document, int start, int end) {
    QTextCursor cursor(document);
    cursor.setPosition(start);
    cursor.setPosition(end, QTextCursor::KeepAnchor);
    return cursor;
}

} // namespace

Prose::Prose(const QString& markdown, int pixels, QWidget* parent) : QTextBrowser(parent) {
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    setStyleSheet(
        QString("QTextBrowser { background: transparent; border: none; padding: 0; font-size: %1px; }").arg(pixels));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    document()->setUndoRedoEnabled(false);
    document()->setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                          QTextDocument::MarkdownNoHTML);
    document()->setDocumentMargin(0);
    document()->setIndentWidth(pixels * 1.2);
    for (const std::vector<Span> spans = spansOf(*document()); const Span& span : spans | std::views::reverse) {
        if (span.format.isImageFormat()) {
            selection(document(), span.start, span.end).removeSelectedText();
        }
    }
    styleText(pixels);
    styleBlocks(pixels);
    styleTables(pixels);
    setFocusPolicy(m_links.empty() ? Qt::ClickFocus : Qt::StrongFocus);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) { emit linkChosen(url.toString()); });
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this, &Prose::fitHeight);
}

void Prose::styleText(int pixels) {
    for (const Span& span : spansOf(*document())) {
        const bool isCode = span.format.fontFixedPitch() || span.format.hasProperty(QTextFormat::FontFamilies);
        const bool isBold = span.isHeading || span.format.fontWeight() > QFont::Normal;
        QFont font = isCode ? codeFont(pixels * 12 / 13) : textFont(pixels);
        font.setWeight(isBold ? QFont::DemiBold : QFont::Normal);
        font.setItalic(span.format.fontItalic());
        QTextCharFormat format;
        format.setFont(font);
        format.setForeground(span.format.isAnchor() ? colours().accent : colours().text);
        if (const QString address = span.format.anchorHref(); !address.isEmpty()) {
            format.setAnchor(true);
            format.setAnchorHref(address);
            format.setFontUnderline(true);
            if (!m_links.empty() && m_links.back().end == span.start && m_links.back().address == address) {
                m_links.back().end = span.end;
            } else {
                m_links.push_back({address, span.start, span.end});
            }
        }
        selection(document(), span.start, span.end).setCharFormat(format);
    }
}

void Prose::styleBlocks(int pixels) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        const bool isTight = cursor.currentTable() != nullptr || format.hasProperty(QTextFormat::BlockCodeLanguage);
        format.setTopMargin(format.headingLevel() > 0 && block.position() > 0 ? pixels : 0);
        format.setBottomMargin(isTight ? 0 : pixels * (format.headingLevel() > 0 ? 0.3 : 0.65));
        format.setLineHeight(isTight ? 100 : kLinePercent, QTextBlockFormat::ProportionalHeight);
        format.setNonBreakableLines(false);
        cursor.setBlockFormat(format);
    }
}

void Prose::styleTables(int pixels) {
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr) {
            continue;
        }
        QTextTableFormat format;
        format.setBorder(0);
        format.setBorderCollapse(true);
        format.setCellSpacing(0);
        format.setCellPadding(pixels * 0.25);
        format.setTopMargin(pixels * 0.3);
        format.setBottomMargin(pixels * 0.4);
        format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
        table->setFormat(format);
        for (int index = 0; index < table->rows() * table->columns(); ++index) {
            QTextTableCell cell = table->cellAt(index / table->columns(), index % table->columns());
            QTextTableCellFormat lined;
            lined.setBottomBorder(1);
            lined.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            lined.setBottomBorderBrush(cell.row() == 0 ? colours().muted : colours().border);
            cell.setFormat(lined);
            QTextBlockFormat aligned;
            aligned.setAlignment(cell.column() == 0 ? Qt::AlignLeft : Qt::AlignRight);
            cell.firstCursorPosition().mergeBlockFormat(aligned);
        }
    }
}

void Prose::stressLastParagraph() {
    QTextCharFormat stressed;
    stressed.setFontWeight(QFont::DemiBold);
    selection(document(), document()->lastBlock().position(), document()->characterCount() - 1)
        .mergeCharFormat(stressed);
}

QStringList Prose::links() const {
    QStringList addresses;
    for (const Link& link : m_links) {
        addresses += link.address;
    }
    return addresses;
}

QRect Prose::markLink(int index) {
    if (index < 0 || index >= std::ssize(m_links)) {
        setExtraSelections({});
        return {};
    }
    const Link& link = m_links[static_cast<std::size_t>(index)];
    QTextEdit::ExtraSelection mark{selection(document(), link.start, link.end)};
    mark.format.setBackground(colours().tint);
    setExtraSelections({mark});
    return cursorRect(mark.cursor);
}

QVariant Prose::loadResource(int /*type*/, const QUrl& /*name*/) {
    // Given nothing, Qt would go on to read the file itself.
    return QByteArray(" ");
}

void Prose::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    fitHeight();
}

void Prose::fitHeight() {
    setFixedHeight(static_cast<int>(std::ceil(document()->size().height())));
}

void Prose::mouseMoveEvent(QMouseEvent* event) {
    // A link that leaves Opscope says where to.
    const QString address = anchorAt(event->pos());
    setToolTip(address.contains("://") ? plainToolTip(address) : QString());
    QTextBrowser::mouseMoveEvent(event);
}

} // namespace opscope::views
