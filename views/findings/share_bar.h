#pragma once

#include <QWidget>

#include <functional>

namespace opscope::views {

void paintShareBar(QPainter& painter, QRectF track, double share, const QColor& colour);

/// A part of a whole, from 0 to 1.
class ShareBar : public QWidget {
public:
    /// The colour is asked for when painting, as the scheme can change.
    ShareBar(double share, std::function<QColor()> colour, int height);

    double share() const { return m_share; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    double m_share;
    std::function<QColor()> m_colour;
};

} // namespace opscope::views
