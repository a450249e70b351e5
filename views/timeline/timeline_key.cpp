#include "views/timeline/timeline_key.h"

#include "views/results/kinds.h"
#include "views/theme/theme.h"

#include <QFontMetricsF>
#include <QObject>
#include <QPainter>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

constexpr int kFontPixels = 11;
constexpr double kSwatch = 9;
constexpr double kTextIndent = 13;
constexpr double kGap = 12;

/// The kinds that only a timeline has, and those that mean more in it than as a part of the overhead.
constexpr std::array<std::pair<std::string_view, const char*>, 7> kMeanings{{
    {"", "On a thread, the time between spans: dispatch, the probes' own cost, or a worker without work. On a device, "
         "idle time. Where spans are too many to draw, a bar's height is the share of the time that they fill"},
    {"stage", "A thread works for a stage of a stream. Its ops lie below"},
    {"starved", "A stage waits for an element"},
    {"blocked", "A stage waits for room in its queue"},
    {"sync", "The host waits for a device"},
    {"queue_wait", "Waiting for another thread or process"},
    {"host_call", "A call of host code. Its ops lie below"},
}};

QString titleOf(const std::string& kind) {
    return kind.empty() ? QObject::tr("gap") : kindTitle(kind);
}

} // namespace

QColor spanColour(std::string_view kind) {
    if (kind == "stage") {
        return colours().containerBorder;
    }
    if (kind == "starved") {
        return colours().starved;
    }
    return kind == "blocked" ? colours().blocked : kindColour(kind);
}

TimelineKey::TimelineKey(std::vector<std::string> kinds) : m_kinds(std::move(kinds)) {
    m_kinds.emplace_back();
    const QFontMetricsF metrics(textFont(kFontPixels));
    for (const std::string& kind : m_kinds) {
        m_edges.push_back(m_edges.back() + kTextIndent + metrics.horizontalAdvance(titleOf(kind)) + kGap);
    }
}

void TimelineKey::paint(QPainter& painter, const QRectF& line) const {
    for (std::size_t index = 0; index < m_kinds.size() && m_edges[index + 1] - kGap <= line.width(); ++index) {
        const std::string& kind = m_kinds[index];
        const QRectF swatch(qRound(line.left() + m_edges[index]), qRound(line.center().y() - (kSwatch / 2)), kSwatch,
                            kSwatch);
        painter.fillRect(swatch, kind.empty() ? colours().disabled : spanColour(kind));
        if (kind.empty()) {
            painter.fillRect(swatch.adjusted(1, 1, -1, -1), colours().paper);
        }
        drawLine(painter, line.adjusted(m_edges[index] + kTextIndent, 0, kGap, 0), titleOf(kind), textFont(kFontPixels),
                 colours().text);
    }
}

QString TimelineKey::meaningAt(double x) const {
    const auto next = std::ranges::upper_bound(m_edges, x);
    if (next == m_edges.begin() || next == m_edges.end()) {
        return {};
    }
    const std::string& kind = m_kinds[static_cast<std::size_t>(next - m_edges.begin() - 1)];
    const auto* own = std::ranges::find_if(kMeanings, [&](const auto& entry) { return entry.first == kind; });
    return own == kMeanings.end() ? kindMeaning(kind) : QObject::tr(own->second);
}

} // namespace opscope::views
