#include "views/findings/findings_sheet.h"

#include "engine/analysis/point_text.h"
#include "views/findings/share_bar.h"
#include "views/results/picture.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QPainter>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kLineHeight = 22;
constexpr int kBarWidth = 150;
constexpr int kTextLeft = kBarWidth + 18;

/// A row of the picture: a headline and its subject, over a text that wraps.
void addRow(Picture& picture, const QString& headline, const QString& subject, const QString& text,
            const std::function<void(QPainter&)>& paintMargin) {
    const QRect room(kTextLeft, kLineHeight, Picture::kWidth - kTextLeft, 0);
    const int height = QFontMetrics(textFont(12)).boundingRect(room, Qt::TextWordWrap, text).height();
    picture.add(kLineHeight + height + 4, [=](QPainter& painter) {
        QRectF line(room.left(), 0, room.width(), kLineHeight);
        line.setLeft(line.left() + 12 +
                     drawLine(painter, line, headline, textFont(13, QFont::DemiBold), colours().text));
        drawLine(painter, line, subject, textFont(12), colours().muted);
        painter.setPen(colours().text);
        painter.drawText(QRect(room.topLeft(), QSize(room.width(), height)), Qt::TextWordWrap | Qt::TextDontClip, text);
        if (paintMargin) {
            paintMargin(painter);
        }
    });
}

} // namespace

FindingsSheet sheetOf(const SessionReader& reader, const Session& session, const std::vector<const Point*>& points,
                      const ExplainOptions& options) {
    FindingsSheet sheet;
    for (const Point* point : points) {
        const QString caption = toQt(pointCaption(session, *point));
        const std::vector<Finding> findings = explainPoint(reader, session, *point, options);
        for (int number = 1; const Finding& finding : findings) {
            sheet.entries.push_back({finding, number++, caption, point->strategy});
        }
        if (findings.empty() || findings.front().share <= 0) {
            sheet.remarks.push_back({point->id, caption, toQt(whyNoFindings(*point))});
        }
    }
    std::ranges::stable_sort(sheet.entries, std::greater(),
                             [](const FindingsSheet::Entry& entry) { return entry.finding.share; });
    return sheet;
}

QString headlineOf(const Finding& finding) {
    return (finding.share > 0 ? percentText(finding.share) + " · " : "") + toQt(causeTitle(finding.cause));
}

CsvTable findingsTable(const FindingsSheet& sheet) {
    CsvTable table{"point_id", "point", "cause", "node", "share", "text", "remedy"};
    for (const Warning& warning : sheet.warnings) {
        table.addRow(
            {JsonValue(), JsonValue(), std::string("warning"), warning.node, JsonValue(), warning.text, JsonValue()});
    }
    for (const FindingsSheet::Entry& entry : sheet.entries) {
        const Finding& finding = entry.finding;
        table.addRow({static_cast<std::int64_t>(finding.point), entry.pointCaption.toStdString(),
                      std::string(causeName(finding.cause)), finding.node, finding.share, finding.text,
                      finding.remedy ? JsonValue(finding.remedy->text) : JsonValue()});
    }
    for (const FindingsSheet::Remark& remark : sheet.remarks) {
        table.addRow({static_cast<std::int64_t>(remark.point), remark.pointCaption.toStdString(), JsonValue(),
                      JsonValue(), JsonValue(), remark.text.toStdString(), JsonValue()});
    }
    return table;
}

void writeFindingsPicture(const FindingsSheet& sheet, const QString& heading, const QString& note,
                          const std::filesystem::path& path) {
    Picture picture(heading);
    for (const Warning& warning : sheet.warnings) {
        addRow(picture, QObject::tr("Warning"), toQt(warning.node), toQt(warning.text), {});
    }
    for (const FindingsSheet::Entry& entry : sheet.entries) {
        const Finding& finding = entry.finding;
        const QString subject = (finding.node.empty() ? "" : toQt(finding.node) + " · ") + entry.pointCaption;
        const QString advice = finding.remedy ? QObject::tr("\nTry: %1.").arg(toQt(finding.remedy->text)) : QString();
        addRow(picture, headlineOf(finding), subject, toQt(finding.text) + advice, [&entry](QPainter& painter) {
            paintShareBar(painter, QRectF(0, 7, kBarWidth, 8), entry.finding.share, strategyColour(entry.strategy));
        });
    }
    for (const FindingsSheet::Remark& remark : sheet.remarks) {
        addRow(picture, QObject::tr("No cause to name"), remark.pointCaption, remark.text, {});
    }
    picture.addNote(note);
    picture.write(path);
}

} // namespace opscope::views
