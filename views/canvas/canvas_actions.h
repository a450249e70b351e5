#pragma once

#include <QKeySequence>
#include <QObject>
#include <QPointF>

#include <functional>
#include <optional>
#include <vector>

class QAction;
class QMenu;

namespace opscope {
struct DrawnNode;
}

namespace opscope::views {

class CanvasView;
class Document;

/// The commands of the canvas, for the menu bar, the context menu and the keyboard.
class CanvasActions : public QObject {
public:
    CanvasActions(Document& document, CanvasView& view);

    void addTo(QMenu& edit, QMenu& node, QMenu& view) const;
    /// Offers those that apply. What they add goes to `place`, on the canvas.
    void popUp(QPoint globalPoint, QPointF place);

private:
    using Group = std::vector<QAction*>;
    using Test = std::function<bool()>;

    /// Its keys work while the canvas has the focus. It applies always if `applies` is empty.
    QAction* add(Group& group, const QString& text, const QList<QKeySequence>& keys, const Test& applies,
                 const std::function<void()>& act);
    /// A menu that is filled as it opens.
    QMenu* addMenu(Group& group, const QString& text, const Test& applies, const std::function<void(QMenu&)>& fill);
    void addSeparator(Group& group);
    void addEditing();
    void addBuilding();
    void addBodyCommands();
    void addViewing();
    void refresh();
    /// The text field that has the focus, if the action's data names a slot that such a field has for it.
    QWidget* textFieldFor(const QAction& action) const;

    /// The selected node if there is just one, and it is in sight.
    const DrawnNode* onlyNode() const;
    const std::string& onlyPath() const;
    bool hasNodes() const;
    QPointF place() const;

    bool copy();
    void paste();
    void removeSelection(const QString& title);
    void fillWireMenu(QMenu& menu);
    void fillMoveMenu(QMenu& menu);
    void fillCarriedMenu(QMenu& menu);
    void fillNotesMenu(QMenu& menu);

    Document& m_document;
    CanvasView& m_view;
    Group m_editing;
    Group m_building;
    Group m_viewing;
    std::vector<std::pair<QAction*, Test>> m_tests;
    /// Set while the context menu is open.
    std::optional<QPointF> m_place;
};

} // namespace opscope::views
