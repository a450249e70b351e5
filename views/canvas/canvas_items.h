#pragma once

#include <QGraphicsItem>
#include <QString>

#include <cstdint>
#include <optional>
#include <vector>

// The items only paint. CanvasScene says what they show, and CanvasView handles all input.

namespace opscope::views {

/// Containers lie below these layers, each above the one that holds it.
constexpr double kWireLayer = 1000;
constexpr double kCardLayer = 1001;
constexpr double kPortLayer = 1002;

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
    std::optional<double> share;
    QColor shareColour;
    bool isSelected = false;

    bool isContainer = false;
    std::vector<CaptionedArea> branches;
    std::vector<CaptionedArea> args;
};

class NodeItem : public QGraphicsItem {
public:
    explicit NodeItem(NodeLook look);

    const NodeLook& look() const { return m_look; }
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

/// A stream is a broad line, and anything else a thin one.
QPen wirePen(bool isStream, bool isSelected = false, bool isCopied = false);

} // namespace opscope::views
