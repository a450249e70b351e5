#pragma once

#include <QTabWidget>

namespace opscope {

namespace views {
class TextView;
class WorkloadText;
} // namespace views

/// The middle of the window: the canvas, and the same workload as text.
class EditorTabs : public QTabWidget {
public:
    EditorTabs(QWidget* canvas, views::TextView* textView, const views::WorkloadText& text);

    /// Brings a tab to the front, and gives it the focus.
    void reveal(int index);
    views::TextView& textView() const { return *m_textView; }

private:
    views::TextView* m_textView;
};

} // namespace opscope
