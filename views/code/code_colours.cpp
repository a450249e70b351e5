#include "views/code/code_colours.h"

#include "engine/analysis/code_text.h"
#include "views/theme/colours.h"

namespace opscope::views {
namespace {

QColor colourOf(TokenKind kind) {
    switch (kind) {
    case TokenKind::Keyword:
        return colours().keyword;
    case TokenKind::Type:
    case TokenKind::Quoted:
        return colours().quoted;
    case TokenKind::Number:
        return colours().number;
    case TokenKind::Directive:
        return colours().copy;
    case TokenKind::Comment:
        break;
    }
    return colours().muted;
}

} // namespace

QList<QTextLayout::FormatRange> colouredTokens(const QString& line, const CodeListing& listing, int number) {
    QList<QTextLayout::FormatRange> ranges;
    // Latin-1 has one byte for each of the string's units, so positions carry over.
    for (const CodeToken& token : tokensOf(line.toLatin1().toStdString(), listing, number)) {
        QTextCharFormat format;
        format.setForeground(colourOf(token.kind));
        ranges.push_back({static_cast<int>(token.start), static_cast<int>(token.length), format});
    }
    return ranges;
}

} // namespace opscope::views
