#include "views/scaling/scaling_chart.h"

#include "engine/analysis/session_points.h"
#include "views/results/painted_plot.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <algorithm>

namespace opscope::views {

/// An export has no tooltip to give the rest of a note that is cut short.
QStringList ScalingChart::linesOfExport(const QString& text) {
    const QFontMetrics metrics(textFont(11));
    QStringList lines(1);
    for (const QString& word : text.simplified().split(' ')) {
        if (metrics.horizontalAdvance(lines.back() + word) > kExportSize.width() - (3 * kMargin)) {
            lines.emplace_back();
        }
        lines.back() += word + ' ';
    }
    return lines;
}

void ScalingChart::paintPanel(QPainter& painter, const Panel& panel) {
    const QRectF frame = panel.frame->rect();
    const QRectF titleRow(frame.left(), frame.top() - kTitleHeight, frame.width(), kTitleHeight);
    const QFont titleFont = textFont(12, QFont::DemiBold);
    const QString title = plotTitle(m_whole, panel.measure);
    if (!m_heading.isEmpty()) {
        drawLine(painter, titleRow, title, titleFont, colours().text);
    }
    if (panel.measure == Measure::OverheadShare) {
        const double y = panel.yAxis()->coordToPixel(0.5);
        painter.setPen(QPen(colours().disabled, 1, Qt::DashLine));
        painter.drawLine(QLineF(frame.left(), y, frame.right(), y));
        // Its key stands in the title row, where no curve can run through it.
        constexpr int kListArrowRoom = 26;
        const QString key = tr("◆ break-even");
        if (QFontMetricsF(titleFont).horizontalAdvance(title) + QFontMetricsF(textFont(11)).horizontalAdvance(key) <
            frame.width() - kListArrowRoom) {
            drawLine(painter, titleRow, key, textFont(11), colours().muted, Qt::AlignRight);
        }
    }
    const bool hasFigures = std::ranges::any_of(m_shown.series, [&](const Series& series) {
        return std::ranges::any_of(series.points,
                                   [&](const SeriesPoint& point) { return point.estimate(panel.measure).has_value(); });
    });
    if (!hasFigures) {
        painter.setFont(textFont(12));
        painter.setPen(colours().muted);
        painter.drawText(frame.adjusted(kMargin, 0, -kMargin, -frame.height() / 4),
                         static_cast<int>(Qt::AlignCenter) | Qt::TextWordWrap,
                         m_shown.series.empty() ? tr("Every series is hidden. Click a name to show it.")
                                                : tr(textOf(panel.measure).lack));
    }
    paintLabels(painter, panel);
}

void ScalingChart::paintLabels(QPainter& painter, const Panel& panel) {
    const QRectF frame = panel.frame->rect();
    const bool hasNames = &panel == &m_panels.back();
    std::vector<QPolygonF> curves;
    std::vector<PlotLabel> names;
    std::vector<PlotLabel> callouts = calloutsOf(panel).labels;
    double furthest = frame.left();
    for (const Series& series : m_shown.series) {
        furthest = std::max(furthest, panel.xAxis()->coordToPixel(series.points.back().x));
    }
    for (const Series& series : m_shown.series) {
        QPolygonF& curve = curves.emplace_back();
        for (const SeriesPoint& point : series.points) {
            if (const auto pixel = panel.pixel(point)) {
                curve.append(*pixel);
            }
        }
        if (hasNames) {
            // A curve that stops short of the others is named where it stops.
            const bool endsEarly = !curve.isEmpty() && panel.shows(series.points.back().x) &&
                                   curve.back().x() < std::min(furthest, frame.right()) - (frame.width() / 12);
            (endsEarly ? callouts : names)
                .push_back({curve.isEmpty() ? frame.bottomRight() : curve.back(), toQt(series.label),
                            asText(seriesColour(m_whole, series)), false});
        }
    }
    const double missingRow = hasNames && !m_shown.missing.empty() ? kMissingPitch : 0;
    const std::vector<QRectF> places = placeCallouts(callouts, frame.adjusted(0, missingRow, 0, 0), curves);
    paintCallouts(painter, callouts, places);
    for (std::size_t index = 0; index < callouts.size(); ++index) {
        if (!callouts[index].hasMarker && places[index].isNull()) {
            names.push_back(callouts[index]);
        } else if (!callouts[index].hasMarker) {
            m_names[callouts[index].text.toStdString()] = places[index];
        }
    }
    if (hasNames) {
        paintNames(painter, std::move(names));
    }
}

/// On the screen the hidden series follow, struck out, so that a click can bring them back.
void ScalingChart::paintNames(QPainter& painter, std::vector<PlotLabel> names) {
    const QRectF plot = frame(1);
    const QRectF column(plot.right() + 4, plot.top() - kTitleHeight + 8, namesWidth(),
                        plot.height() + kTitleHeight + kBottomMargin - 8);
    const std::size_t shown = names.size();
    for (const Series& series : m_whole.series) {
        if (m_heading.isEmpty() && std::ranges::count(m_shown.series, series.label, &Series::label) == 0) {
            names.push_back({column.bottomLeft(), toQt(series.label), colours().muted});
        }
    }
    std::vector<QRectF> places = placeCurveNames(names, column);
    const QRectF lastLine = column.adjusted(0, column.height() - kNoteHeight, 0, 0);
    if (!places.empty() && places.back().isNull()) {
        places = placeCurveNames(names, column.adjusted(0, 0, 0, -lastLine.height()));
    }
    const auto placed = static_cast<std::size_t>(std::ranges::count_if(places, std::not_fn(&QRectF::isNull)));
    if (placed < names.size()) {
        drawLine(painter, lastLine, tr("%1 more under Series").arg(names.size() - placed), textFont(10),
                 colours().muted);
    }
    for (std::size_t index = 0; index < placed; ++index) {
        QFont font = index < shown ? plotLabelFont() : textFont(11);
        font.setStrikeOut(index >= shown);
        if (places[index].height() < font.pixelSize() + 2) {
            font.setPixelSize(font.pixelSize() - 1);
        }
        drawLine(painter, places[index].adjusted(sampleWidth(), 0, 0, 0), names[index].text, font, names[index].colour);
        m_names[names[index].text.toStdString()] = places[index];
        const auto series = std::ranges::find(m_shown.series, names[index].text.toStdString(), &Series::label);
        if (sampleWidth() > 0 && series != m_shown.series.end()) {
            paintSample(painter, *series, places[index]);
        }
    }
}

void ScalingChart::paintSample(QPainter& painter, const Series& series, const QRectF& place) const {
    const QColor colour = seriesColour(m_whole, series);
    const QLineF line(place.left() + 2, place.center().y(), place.left() + sampleWidth() - 4, place.center().y());
    painter.setPen(QPen(colour, 1.5, lineStyle(m_whole, series)));
    painter.drawLine(line);
    painter.setPen(QPen(colours().paper, 1));
    painter.setBrush(colour);
    // The overlay is given no other kind of painter.
    QCPScatterStyle(shapeOf(series), 8).drawShape(static_cast<QCPPainter*>(&painter), line.p1() + QPointF(3, 0));
}

void ScalingChart::paintMissing(QPainter& painter) const {
    constexpr double kArm = 3;
    for (const MissingPoint& point : m_shown.missing) {
        if (const std::optional<QPointF> centre = pixelOf(point)) {
            const auto series = std::ranges::find(m_whole.series, point.series, &Series::label);
            const QColor own = series == m_whole.series.end() ? colours().muted : seriesColour(m_whole, *series);
            painter.setPen(QPen(isFailure(point.status) ? colours().danger : own, 1.8, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(QLineF(-kArm, -kArm, kArm, kArm).translated(*centre));
            painter.drawLine(QLineF(-kArm, kArm, kArm, -kArm).translated(*centre));
        }
    }
}

void ScalingChart::paintMark(QPainter& painter, std::size_t side) const {
    if (const std::optional<QPointF> pixel = m_marked ? positionOf(*m_marked, side) : std::nullopt) {
        painter.setPen(QPen(colours().muted, 1, Qt::DotLine));
        painter.drawLine(QLineF(pixel->x(), frame(side).top(), pixel->x(), frame(side).bottom()));
        painter.setPen(QPen(colours().text, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(*pixel, 6.5, 6.5);
    }
}

void ScalingChart::paintNotes(QPainter& painter) const {
    QRectF line(kMargin, viewport().height() - notesHeight(), viewport().width() - (2 * kMargin), kNoteHeight);
    const auto write = [&](const QString& text, const QColor& colour) {
        drawLine(painter, line, text, textFont(11), colour);
        line.translate(0, kNoteHeight);
    };
    if (!m_remark.isEmpty()) {
        write(m_remark, colours().text);
    }
    for (const Omission& omission : std::span(m_whole.omissions).first(shownNotes())) {
        const QString text = omissionText(omission);
        for (const QString& part : m_heading.isEmpty() ? QStringList{text} : linesOfExport(text)) {
            write(part, omission.isFailure ? colours().danger : colours().muted);
        }
    }
    if (!m_whole.frameworks.empty()) {
        write(frameworksText(m_whole), colours().muted);
    }
    QStringList key;
    if (!m_zoom.isWhole() && m_heading.isEmpty()) {
        key += tr("zoomed: double-click or press 0 for all");
    }
    if (const std::size_t hidden = m_whole.omissions.size() - shownNotes(); hidden > 0) {
        key += hidden == 1 ? tr("point here for one more note") : tr("point here for %1 more notes").arg(hidden);
    }
    key += legendText(m_whole);
    write(key.join(" · "), colours().muted);
}

void ScalingChart::paintOverlay(QPainter& painter) {
    m_names.clear();
    drawLine(painter, QRectF(kMargin, 4, viewport().width() - (2 * kMargin), kHeadingHeight), m_heading,
             textFont(15, QFont::DemiBold), colours().text);
    if (m_whole.series.empty()) {
        drawLine(painter, viewport(), tr("No point has a time to plot."), textFont(13), colours().muted,
                 Qt::AlignHCenter);
    } else {
        paintMissing(painter);
        for (std::size_t side = 0; side < m_panels.size(); ++side) {
            paintMark(painter, side);
            paintPanel(painter, m_panels.at(side));
        }
    }
    paintNotes(painter);
    if (parentWidget() != nullptr) {
        paintFocusRing(painter, *parentWidget());
    }
}

} // namespace opscope::views
