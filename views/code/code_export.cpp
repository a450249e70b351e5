#include "views/code/code_export.h"

#include "engine/analysis/code_text.h"
#include "views/code/code_colours.h"
#include "views/results/picture.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QFontMetricsF>
#include <QObject>
#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kLineHeight = 16;
constexpr int kNumberWidth = 32;
constexpr int kNodeLeft = 48;
constexpr int kNodeWidth = 110;
constexpr int kFontPixels = 12;
/// A taller PNG would take hundreds of megabytes to make.
constexpr std::size_t kMostRows = 500;

/// One row of the picture: a line, or a part of a long one.
struct Piece {
    int line = 0;
    qsizetype start = 0;
};

double letterWidth() {
    return QFontMetricsF(codeFont(kFontPixels)).horizontalAdvance(' ');
}

/// Run by run, each at its own column, so that it lines up whatever font a viewer takes.
void paintCode(QPainter& painter, QPointF baseline, const QString& line, const CodeListing& listing, int number,
               qsizetype start, qsizetype end) {
    const double advance = letterWidth();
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
    for (const QTextLayout::FormatRange& token : colouredTokens(line, listing, number)) {
        paintUntil(token.start, colours().text);
        paintUntil(token.start + token.length, token.format.foreground().color());
    }
    paintUntil(line.size(), colours().text);
}

bool namesNodes(const CodeListing& listing) {
    return listing.language != CodeLanguage::Plan && !listing.owners.empty();
}

void paintMargin(QPainter& painter, const CodeListing& listing, int line) {
    drawLine(painter, QRectF(0, 0, kNumberWidth, kLineHeight), QString::number(line + 1), codeFont(kFontPixels - 1),
             colours().muted, Qt::AlignRight);
    if (const LineOwner* owner = mainOwnerOf(listing, line); owner != nullptr && namesNodes(listing)) {
        drawLine(painter, QRectF(kNodeLeft, 0, kNodeWidth - 6, kLineHeight), toQt(owner->node),
                 textFont(kFontPixels - 1), colours().muted);
    }
}

} // namespace

void exportListing(const QString& heading, const CodeListing& listing, const std::set<int>& markedLines,
                   const std::filesystem::path& path) {
    const double codeLeft = kNodeLeft + (namesNodes(listing) ? kNodeWidth : 0);
    const auto columns = static_cast<qsizetype>((Picture::kWidth - codeLeft) / letterWidth());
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

    Picture picture(heading);
    picture.addNote(toQt(listing.title + ". " + listing.summary));
    picture.add(kLineHeight * static_cast<int>(pieces.size()), [&](QPainter& painter) {
        for (const auto [line, start] : pieces) {
            if (markedLines.contains(line)) {
                painter.fillRect(0, 0, Picture::kWidth, kLineHeight, colours().tint);
            }
            if (start == 0) {
                paintMargin(painter, listing, line);
            }
            paintCode(painter, {codeLeft, kFontPixels}, lines[line], listing, line, start, start + columns);
            painter.translate(0, kLineHeight);
        }
    });
    if (linesLeftOut > 0) {
        picture.addNote(QObject::tr("%1 more lines are left out; the CSV export has them all.").arg(linesLeftOut));
    }
    picture.write(path);
}

} // namespace opscope::views
