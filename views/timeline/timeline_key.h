#pragma once

#include <QColor>
#include <QRectF>
#include <QString>

#include <string>
#include <vector>

class QPainter;

namespace opscope::views {

/// Of a TimelineOp's kind.
QColor spanColour(std::string_view kind);

/// The line under a timeline that says what its colours mean.
class TimelineKey {
public:
    explicit TimelineKey(std::vector<std::string> kinds);

    void paint(QPainter& painter, const QRectF& line) const;
    /// The definition of the entry at that distance from the line's start, or nothing.
    QString meaningAt(double x) const;
    double width() const { return m_edges.back(); }

private:
    /// The empty kind stands for the gaps.
    std::vector<std::string> m_kinds;
    /// Where each entry starts, and the last one ends.
    std::vector<double> m_edges{0};
};

} // namespace opscope::views
