#pragma once

#include <QLabel>

namespace opscope::views {

/// One line of plain text that takes the room it gets, and ends in an ellipsis if that is too little. Its tooltip is
/// the whole.
class LineLabel : public QLabel {
public:
    explicit LineLabel(const QString& name);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace opscope::views
