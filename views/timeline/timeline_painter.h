#pragma once

#include "engine/analysis/timeline_detail.h"
#include "views/timeline/timeline_geometry.h"
#include "views/timeline/timeline_key.h"

#include <QFont>

#include <memory>

namespace opscope::views {

/// What the user is pointing at.
struct TimelineFocus {
    std::optional<SpanRef> current;
    std::optional<SpanRef> hovered;
    /// A stretch that is being measured with the mouse.
    std::optional<TimeRange> band;
};

/// Draws a timeline with one selection, on the screen or into an export.
class TimelinePainter {
public:
    /// `isMarked` goes by op. If any op with spans is marked, the others fade.
    TimelinePainter(std::shared_ptr<const TimelineLayout> layout, std::vector<bool> isMarked,
                    std::optional<double> untracedNs);

    void paint(QPainter& painter, const TimelineGeometry& geometry, const TimelineFocus& focus) const;

    const std::vector<bool>& marks() const { return m_isMarked; }
    const TimelineKey& key() const { return m_key; }
    /// The notes in the footer.
    QString callNote() const { return m_callNote; }
    QString gapNote() const { return m_gapNote; }

private:
    /// One way to write an op's name, the longest first.
    struct Label {
        QString text;
        double width = 0;
    };

    struct Palette;

    bool isFaded(std::size_t op) const { return m_hasMarks && !m_isMarked[op]; }
    std::vector<std::size_t> groupsOfOps() const;
    Palette palette() const;

    void paintLanes(QPainter& painter, const TimelineGeometry& geometry) const;
    void paintRow(QPainter& painter, const TimelineGeometry& geometry, std::size_t row, const Palette& palette) const;
    void paintLabel(QPainter& painter, const QRectF& box, std::size_t op, const QColor& colour) const;
    /// False if they are too many to draw.
    bool paintArrows(QPainter& painter, const TimelineGeometry& geometry, const TimelineFocus& focus) const;
    void paintFooter(QPainter& painter, const TimelineGeometry& geometry, bool hasAllArrows) const;

    std::shared_ptr<const TimelineLayout> m_layout;
    std::vector<bool> m_isMarked;
    bool m_hasMarks;
    /// Those that have spans, in the order of the key.
    std::vector<std::string> m_kinds;
    /// By op. Each kind has a group, and after all those a faded one.
    std::vector<std::size_t> m_groups;
    TimelineDetail m_detail;
    TimelineKey m_key;
    QFont m_font;
    /// By op.
    std::vector<std::vector<Label>> m_labels;
    QString m_callNote;
    QString m_gapNote;
};

} // namespace opscope::views
