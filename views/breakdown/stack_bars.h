#pragma once

#include "engine/analysis/breakdown.h"
#include "views/results/painted_plot.h"
#include "views/state/document.h"

#include <functional>
#include <set>

namespace opscope::views {

/// What a plot of stacks shows.
struct StackList {
    QString title;
    /// What the stacks have in common.
    QString caption;
    std::vector<TimeStack> stacks;
    /// Else the bars are shares of each one's own call.
    bool isInTime = false;
    /// Set where the stacks are no calls, but parts of an imported trace of this length.
    std::optional<double> traceNs;
};

/// A bar for each point, in the parts of its call's time.
class StackBars : public PaintedPlot {
    Q_OBJECT

public:
    using OpTest = std::function<bool(const OpKey&)>;

    using PaintedPlot::PaintedPlot;

    void present(StackList list, std::optional<PointId> marked);
    /// The parts that pass stand out, if any do.
    void markOps(const OpTest& isSelected);

    const StackList& list() const { return m_list; }
    QRectF boxOf(std::size_t row, std::size_t part) const;
    bool isMarked(std::size_t row, std::size_t part) const { return m_markedParts.contains({row, part}); }
    int comfortableHeight() const;
    void paint(QPainter& painter) const override;
    QString toolTipAt(QPointF position) const override;

signals:
    void pointChosen(qint64 id);
    void opChosen(const opscope::views::OpKey& op);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Hit {
        std::size_t row = 0;
        const TimePart* part = nullptr;
    };

    QRectF frame() const;
    QRectF stripOf(std::size_t row) const;
    /// In the axis' unit.
    double lengthOf(const TimeStack& stack, double ns) const;
    std::vector<QRectF> boxesOf(std::size_t row) const;
    std::optional<Hit> hitAt(QPointF position) const;
    std::optional<std::size_t> markedRow() const;
    void stepOps(std::size_t row, int by);
    void paintAxis(QPainter& painter) const;
    void paintRow(QPainter& painter, std::size_t row) const;
    void paintParts(QPainter& painter, std::size_t row) const;

    StackList m_list;
    std::optional<PointId> m_marked;
    std::set<std::pair<std::size_t, std::size_t>> m_markedParts;
    double m_labelsWidth = 0;
    double m_axisLength = 1;
};

/// Fills a box in the way of a kind of part.
void paintKind(QPainter& painter, const QRectF& box, std::string_view kind, bool isDimmed = false);

} // namespace opscope::views
