#pragma once

#include "engine/store/session.h"

#include <QScrollArea>

namespace opscope {

class EditorTabs;
class Panels;

namespace views {
class Results;
} // namespace views

/// A tab beside the canvas while an imported trace is on show. A trace has no workload, so it leaves the open one
/// alone.
class TraceTab : public QScrollArea {
public:
    /// `tabs` owns it.
    TraceTab(EditorTabs& tabs, Panels& panels, views::Results& results);

private:
    void follow();
    QWidget* makePage(const Session& trace);
    void raiseViewOfTrace() const;

    EditorTabs& m_tabs;
    Panels& m_panels;
    views::Results& m_results;
    std::optional<SessionId> m_shown;
};

} // namespace opscope
