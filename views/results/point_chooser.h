#pragma once

#include <QComboBox>

namespace opscope::views {

class Results;

/// A list of the session's points, which shows and sets the selected one.
class PointChooser : public QComboBox {
public:
    explicit PointChooser(Results& results, QWidget* parent = nullptr);

    /// It does so by itself while it is in sight.
    void fill();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Results& m_results;
};

} // namespace opscope::views
