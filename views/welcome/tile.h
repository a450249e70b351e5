#pragma once

#include <QAbstractButton>

#include <cstdint>

namespace opscope::views {

enum class Sketch : std::uint8_t { None, Map, Loop, Pipeline };

/// A button with a title and a detail, both plain text. With a sketch it is a large card, and else a row of a list.
class Tile : public QAbstractButton {
public:
    /// `mark` stands before a row, as a lesson's number does.
    Tile(const QString& title, const QString& detail, Sketch sketch = Sketch::None, QString mark = {});

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void paintCard(QPainter& painter) const;
    void paintRow(QPainter& painter) const;

    QString m_title;
    QString m_detail;
    Sketch m_sketch;
    QString m_mark;
};

} // namespace opscope::views
