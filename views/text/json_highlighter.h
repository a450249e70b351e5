#pragma once

#include <QSyntaxHighlighter>

namespace opscope::views {

/// Colours keys, strings and numbers. No token of JSON spans lines, so each line stands alone.
class JsonHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override;
};

} // namespace opscope::views
