#include "app/window/editor_tabs.h"

#include "views/text/text_view.h"
#include "views/text/workload_text.h"

#include <QTabBar>

namespace opscope {

EditorTabs::EditorTabs(QWidget* canvas, views::TextView* textView, const views::WorkloadText& text)
    : m_textView(textView) {
    setTabToolTip(addTab(canvas, tr("Canvas")), tr("The workload as nodes and wires"));
    const int textTab = addTab(textView, tr("Text"));
    setTabToolTip(textTab, tr("The same workload as JSON"));
    tabBar()->setAccessibleName(tr("Canvas or text"));
    connect(this, &QTabWidget::tabBarClicked, this, &EditorTabs::reveal);
    connect(&text, &views::WorkloadText::changed, this,
            [this, textTab, &text] { setTabText(textTab, text.hasTyping() ? tr("Text (not applied)") : tr("Text")); });
    connect(&text, &views::WorkloadText::refused, this, [this, textTab, textView] {
        reveal(textTab);
        textView->goToFault();
    });
}

void EditorTabs::reveal(int index) {
    setCurrentIndex(index);
    currentWidget()->setFocus();
}

} // namespace opscope
