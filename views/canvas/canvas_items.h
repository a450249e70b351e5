#pragma once

#include <QGraphicsItem>
#include <QString>

#include <cstdint>
#include <optional>
#include <vector>

// The items only paint. CanvasScene says what they show, and CanvasView handles all input.

namespace opscope::views {

/// Containers lie below these layers, each above the one that holds it.
constexpr double kOutlineLayer = 999;
constexpr double kWireLayer = 1000;
constexpr double kCardLayer = 1001;
constexpr double kPortLayer = 1002;
/// Added to the layer of whatever is being dragged.
constexpr double kLiftedLayers = 2000;

struct CaptionedArea {
    QRectF area;
    QString text;
};

struct NodeLook {
    QRectF box;
    QString title;
    QString op;
    QString formula;
    QString type;
    QString problem;
    QString device;
    QString footer;
    /// Where the footer is to stand out.
    QColor footerColour;
    std::optional<double> share;
    QColor shareColour;
    bool isSelected = false;

    /// A container that is collapsed is drawn as a card, and is none here.
    bool isContainer = false;
    bool isCollapsed = false;
    std::vector<CaptionedArea> branches;
    std::vector<CaptionedArea> args;

    /// The arrow that collapses or expands it. Empty for a node without a body.
    QRectF toggleArea() const;
    QRectF titleArea() const;
    QRectF formulaArea() const;
};

class NodeItem : public QGraphicsItem {
public:
    explicit NodeItem(NodeLook look);

    const NodeLook& look() const { return m_look; }
    void mark(bool isSelected);
    QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    QRectF line(double top) const;
    void paintFrame(QPainter& painter) const;
    /// Returns the part of the line that is still free.
    QRectF paintTitle(QPainter& painter) const;
    void paintCard(QPainter& painter) const;
    void paintContainer(QPainter& painter) const;

    NodeLook m_look;
};

enum class PortState : std::uint8_t { Wired, Constant, Missing, Spare };

class PortItem : public QGraphicsItem {
public:
    /// The caption stands to the left of the port.
    PortItem(QPointF centre, PortState state, QString caption);

    QRectF boundingRect() const override;
    QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    PortState m_state;
    QString m_caption;
};

/// The card that gathers the workload's outputs.
class OutputsItem : public QGraphicsItem {
public:
    explicit OutputsItem(const QRectF& box);

    QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    QRectF m_box;
};

/// "4,096 copies", by the middle of a wire.
class CopiesItem : public QGraphicsItem {
public:
    /// Where the wire is too short for one line, the count stands above it and the word below.
    CopiesItem(const QPainterPath& route, std::int64_t count);

    QString text() const { return m_count + " " + m_word; }
    QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    QString m_count;
    QString m_word;
    double m_width;
    bool m_isSplit;
};

class NoteItem : public QGraphicsItem {
public:
    NoteItem(const QRectF& box, QString text);

    QRectF box() const { return m_box; }
    void mark(bool isSelected) { m_isSelected = isSelected; }
    QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    QRectF m_box;
    QString m_text;
    bool m_isSelected = false;
};

/// A line round nodes that ran as one.
class FusedOutlineItem : public QGraphicsItem {
public:
    FusedOutlineItem(const QRectF& nodes, QString caption);

    QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

private:
    QRectF m_box;
    QString m_caption;
};

/// A stream is a broad line, and anything else a thin one.
QPen wirePen(bool isStream, bool isSelected = false, bool isCopied = false);

} // namespace opscope::views
