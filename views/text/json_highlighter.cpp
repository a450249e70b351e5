#include "views/text/json_highlighter.h"

#include "views/theme/colours.h"

#include <QRegularExpression>

namespace opscope::views {

void JsonHighlighter::highlightBlock(const QString& line) {
    static const QRegularExpression kToken(R"(("(?:[^"\\]++|\\.)*+"?)(\s*:)?|-?\d[\d.eE+-]*|\b(?:true|false|null)\b)");
    for (const QRegularExpressionMatch& token : kToken.globalMatch(line)) {
        const int part = token.hasCaptured(1) ? 1 : 0;
        const QColor& textColour = token.hasCaptured(2) ? colours().keyword : colours().quoted;
        setFormat(static_cast<int>(token.capturedStart(part)), static_cast<int>(token.capturedLength(part)),
                  part == 1 ? textColour : colours().number);
    }
}

} // namespace opscope::views
