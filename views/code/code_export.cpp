#include "views/code/code_export.h"

#include "engine/analysis/code_text.h"
#include "views/code/code_colours.h"
#include "views/results/image_export.h"
#include "views/theme/theme.h"

#include <QFontMetricsF>
#include <QObject>
#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kWidth = 1200;
constexpr int kMargin = 16;
constexpr int kHeadHeight = 62;
constexpr int kLineHeight = 16;
constexpr int kNumberWidth = 32;
constexpr int kNodeWidth = 110;
constexpr int kFontPixels = 12;
/// A taller PNG would take hundreds of megabytes to make.
constexpr std::size_t kMostRows = 500;

/// One row of the picture: a line, or a part of a long one.
struct Piece {
    int line = 0;
    qsizetype start = 0;
};

/// Run by run, each at its own column, so that it lines up whatever font a viewer takes.
void paintCode(QPainter& painter, QPointF baseline, const QString& line, CodeLanguage language, qsizetype start,
               qsizetype end) {
    const double advance = QFontMetricsF(codeFont(kFontPixels)).horizontalAdvance(' ');
    painter.setFont(codeFont(kFontPixels));
    qsizetype done = start;
    const auto paintUntil = [&](qsizetype until, const QColor& colour) {
        if (until = std::min(until, end); until > done) {
            painter.setPen(colour);
            painter.drawText(baseline + QPointF(advance * static_cast<double>(done - start), 0),
                             line.mid(done, until - done));
            done = until;
        }
    };
    for (const QTextLayout::FormatRange& token : colouredTokens(line, language)) {
        paintUntil(token.start, colours().text);
        paintUntil(token.start + token.length, token.format.foreground().color());
    }
    paintUntil(line.size(), colours().text);
}

} // namespace

void exportListing(const QString& heading, const CodeListing& listing, const std::set<int>& markedLines,
                   const std::filesystem::path& path) {
    const bool namesNodes = listing.language != CodeLanguage::Plan && !listing.owners.empty();
    const int nodeLeft = kMargin + kNumberWidth + kMargin;
    const int codeLeft = nodeLeft + (namesNodes ? kNodeWidth : 0);
    const auto columns = static_cast<qsizetype>((kWidth - kMargin - codeLeft) /
                                                QFontMetricsF(codeFont(kFontPixels)).horizontalAdvance(' '));
    QStringList lines;
    std::vector<Piece> pieces;
    for (const std::string_view line : linesOf(listing)) {
        lines += toQt(line);
        for (qsizetype start = 0; start == 0 || start < lines.back().size(); start += columns) {
            pieces.push_back({static_cast<int>(lines.size() - 1), start});
        }
    }
    const qsizetype linesLeftOut = pieces.size() > kMostRows ? lines.size() - pieces[kMostRows].line : 0;
    pieces.resize(std::min(pieces.size(), kMostRows));
    const QSize size(
        kWidth, kHeadHeight + (kLineHeight * static_cast<int>(pieces.size() + (linesLeftOut > 0 ? 1 : 0))) + kMargin);

    writeImage(path, size, [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), colours().paper);
        QRectF row(kMargin, 10, kWidth - (2 * kMargin), 22);
        drawLine(painter, row, heading, textFont(15, QFont::DemiBold), colours().text);
        drawLine(painter, row.translated(0, row.height()), toQt(listing.title + ". " + listing.summary),
                 textFont(kFontPixels), colours().muted);
        row = {row.left(), kHeadHeight, row.width(), kLineHeight};
        for (const auto [line, start] : pieces) {
            if (markedLines.contains(line)) {
                painter.fillRect(row, colours().tint);
            }
            if (start == 0) {
                drawLine(painter, QRectF(row.topLeft(), QSizeF(kNumberWidth, kLineHeight)), QString::number(line + 1),
                         codeFont(kFontPixels - 1), colours().muted, Qt::AlignRight);
            }
            if (const LineOwner* owner = mainOwnerOf(listing, line); namesNodes && start == 0 && owner != nullptr) {
                drawLine(painter, QRectF(nodeLeft, row.top(), kNodeWidth - 6, kLineHeight), toQt(owner->node),
                         textFont(kFontPixels - 1), colours().muted);
            }
            paintCode(painter, {static_cast<double>(codeLeft), row.top() + kFontPixels}, lines[line], listing.language,
                      start, start + columns);
            row.translate(0, kLineHeight);
        }
        if (linesLeftOut > 0) {
            drawLine(painter, row,
                     QObject::tr("%1 more lines are left out; the CSV export has them all.").arg(linesLeftOut),
                     textFont(kFontPixels), colours().warning);
        }
    });
}

} // namespace opscope::views
