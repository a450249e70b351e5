#pragma once

#include "views/results/compact_list.h"

namespace opscope::views {

class Results;

/// A list of the session's points, which shows and sets the selected one.
class PointChooser : public CompactList {
public:
    explicit PointChooser(Results& results, QWidget* parent = nullptr);

    /// It does so by itself while it is in sight.
    void fill();
    /// Of its longest entry, so that the lists beside it stand still as the selection moves.
    QSize sizeHint() const override { return QComboBox::sizeHint(); } // NOLINT(bugprone-parent-virtual-call)

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Results& m_results;
};

} // namespace opscope::views
