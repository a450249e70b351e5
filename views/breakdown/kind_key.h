#pragma once

#include "views/results/painted_plot.h"

#include <string>
#include <vector>

namespace opscope::views {

/// The colours of the kinds of parts, in rows that wrap.
class KindKey : public PaintedPlot {
public:
    KindKey();

    void present(std::vector<std::string> kinds);

    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;
    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

private:
    std::vector<QRectF> boxesAt(int width) const;

    std::vector<std::string> m_kinds;
};

} // namespace opscope::views
