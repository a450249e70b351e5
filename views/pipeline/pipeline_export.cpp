#include "views/pipeline/pipeline_export.h"

#include "engine/analysis/scaling.h"
#include "engine/errors.h"
#include "views/pipeline/function_table.h"
#include "views/pipeline/lanes_plot.h"
#include "views/pipeline/stage_flow.h"
#include "views/results/image_export.h"
#include "views/theme/theme.h"

#include <QPainter>

namespace opscope::views {
namespace {

constexpr int kWidth = 1200;
constexpr int kMargin = 18;
constexpr int kInnerWidth = kWidth - (2 * kMargin);
constexpr int kHeadingHeight = 32;
constexpr int kNoteHeight = 16;
constexpr int kGap = 8;

struct Section {
    int height = 0;
    std::function<void(QPainter&)> paint;
};

Section lineOf(const QString& text, int height, const QFont& font, const QColor& colour) {
    return {height,
            [=](QPainter& painter) { drawLine(painter, QRectF(0, 0, kInnerWidth, height), text, font, colour); }};
}

} // namespace

void exportPipeline(const Session& session, const Point& point, const PipelineRecord& record,
                    const std::filesystem::path& path) {
    if (record.isEmpty()) {
        throw InputError("there is no pipeline to export: " + pointCaption(session, point) +
                         (point.timeNs ? " ran no stream, mapspec or call" : " has no time"));
    }
    const PipelineReport report = reportPipeline(point, record);
    const QString name = toQt(session.workload.name);
    const QString heading = (name.isEmpty() ? name : name + " · ") +
                            QObject::tr("session %1 · ").arg(static_cast<qint64>(session.summary.id)) +
                            toQt(pointCaption(session, point));
    std::vector<Section> sections{lineOf(heading, kHeadingHeight, textFont(15, QFont::DemiBold), kText)};

    StageFlow flow;
    LanesPlot lanes;
    FunctionTable functions;
    if (!report.stages.empty()) {
        flow.present(report);
        flow.resize(kInnerWidth, flow.heightForWidth(kInnerWidth));
        sections.push_back({flow.height(), [&](QPainter& painter) { flow.paint(painter); }});
    }
    if (!record.profile.events.empty()) {
        lanes.present(timelineOf(record), report.stages);
        lanes.resize(kInnerWidth, lanes.comfortableHeight());
        sections.push_back({lanes.height(), [&](QPainter& painter) { lanes.paint(painter); }});
    }
    if (!report.functions.empty()) {
        functions.present(report.functions);
        sections.push_back(
            {functions.paintedHeight(), [&](QPainter& painter) { functions.paint(painter, kInnerWidth); }});
        sections.push_back(lineOf(toQt(report.functionNote), kNoteHeight, textFont(11), kMutedText));
    }
    QSize size(kWidth, 2 * kGap);
    for (const Section& section : sections) {
        size.rheight() += section.height + kGap;
    }
    writeImage(path, size, [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), kPaper);
        painter.translate(kMargin, kGap);
        for (const Section& section : sections) {
            section.paint(painter);
            painter.translate(0, section.height + kGap);
        }
    });
}

} // namespace opscope::views
