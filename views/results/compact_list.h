#pragma once

#include <QComboBox>

namespace opscope::views {

/// A list that is as wide as its current entry rather than its longest, and cuts that short with an ellipsis if it must
/// shrink. A row of them then fits a narrow window.
class CompactList : public QComboBox {
public:
    explicit CompactList(QWidget* parent = nullptr);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;
    void showPopup() override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace opscope::views
