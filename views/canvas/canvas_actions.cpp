#include "views/canvas/canvas_actions.h"

#include "engine/edit/carried.h"
#include "engine/edit/clipboard.h"
#include "engine/edit/edits.h"
#include "engine/edit/expand.h"
#include "engine/edit/fits.h"
#include "engine/edit/flows.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/rehome.h"
#include "engine/edit/siblings.h"
#include "engine/edit/wrap.h"
#include "engine/errors.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_typing.h"
#include "views/canvas/canvas_view.h"
#include "views/canvas/node_looks.h"
#include "views/state/document.h"
#include "views/theme/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include <algorithm>
#include <cmath>

namespace opscope::views {
namespace {

QString entryText(std::string_view text) {
    return withoutMnemonics(toQt(text).simplified().left(60));
}

QString inletText(const Workload& workload, const Inlet& inlet) {
    if (inlet.kind == Inlet::Kind::GraphOutput) {
        return inlet.path.empty() ? QObject::tr("the outputs")
                                  : QObject::tr("the outputs of %1").arg(entryText(inlet.path));
    }
    const InputPort port = inputPorts(*findNode(workload, inlet.path))[inlet.index];
    return entryText(inlet.path) + ": " +
           (port.kind == InputPort::Kind::Spare ? QObject::tr("a new input") : entryText(port.label));
}

void collectGraphs(const DrawnGraph& graph, const std::string& path, std::vector<std::string>& paths) {
    paths.push_back(path);
    for (const DrawnNode& node : graph.nodes) {
        for (const DrawnGraph& body : node.bodies) {
            collectGraphs(body, bodyPath(nodePath(path, node.id), body.role), paths);
        }
    }
}

} // namespace

CanvasActions::CanvasActions(Document& document, CanvasView& view)
    : QObject(&view), m_document(document), m_view(view) {
    addEditing();
    addBuilding();
    addBodyCommands();
    addViewing();
    connect(&view, &CanvasView::pickChanged, this, &CanvasActions::refresh);
    refresh();
}

QAction* CanvasActions::add(Group& group, const QString& text, const QList<QKeySequence>& keys, const Test& applies,
                            const std::function<void()>& act) {
    QAction* action = group.emplace_back(new QAction(text, this));
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setShortcutVisibleInContextMenu(true);
    m_view.addAction(action);
    m_tests.emplace_back(action, applies);
    connect(action, &QAction::triggered, this, [this, action, act] {
        if (QWidget* field = textFieldFor(*action)) {
            QMetaObject::invokeMethod(field, action->data().toByteArray().constData());
            return;
        }
        // The typing is an edit of its own, after which the command may apply no more.
        if (m_document.finishTyping() && action->isEnabled()) {
            act();
        }
    });
    return action;
}

QMenu* CanvasActions::addMenu(Group& group, const QString& text, const Test& applies,
                              const std::function<void(QMenu&)>& fill) {
    auto* menu = new QMenu(text, &m_view);
    m_tests.emplace_back(group.emplace_back(menu->menuAction()), applies);
    connect(menu, &QMenu::aboutToShow, this, [this, menu, applies, fill] {
        menu->clear();
        if (m_document.finishTyping() && applies()) {
            fill(*menu);
        }
        if (menu->isEmpty()) {
            menu->addAction(tr("None"))->setEnabled(false);
        }
    });
    return menu;
}

void CanvasActions::addSeparator(Group& group) {
    group.emplace_back(new QAction(this))->setSeparator(true);
}

void CanvasActions::addEditing() {
    const Test someNodes = [this] { return hasNodes(); };
    add(m_editing, tr("Cu&t"), {QKeySequence::Cut}, someNodes, [this] {
        if (copy()) {
            removeSelection(tr("Cut"));
        }
    });
    add(m_editing, tr("&Copy"), {QKeySequence::Copy}, someNodes, [this] { copy(); });
    add(m_editing, tr("&Paste"), {QKeySequence::Paste}, {}, [this] { paste(); });
    add(m_editing, tr("Dup&licate"), {QKeySequence("Ctrl+D")}, someNodes, [this] {
        m_document.applyAndSelect(
            tr("Duplicate"), [this](Workload& workload) { return duplicateNodes(workload, m_document.selection()); });
    });
    add(
        m_editing, tr("&Delete"), {Qt::Key_Delete, Qt::Key_Backspace},
        [this] { return hasNodes() || m_view.picked().wire || m_view.picked().note; },
        [this] { removeSelection(tr("Delete")); });
    add(m_editing, tr("Select &all"), {QKeySequence::SelectAll}, {}, [this] {
        m_document.select(m_view.canvas().nodesIn(""));
    })->setData("selectAll");
    m_editing[0]->setData("cut");
    m_editing[1]->setData("copy");
    m_editing[2]->setData("paste");
}

void CanvasActions::addBuilding() {
    const Test oneNode = [this] { return onlyNode() != nullptr; };
    add(m_building, tr("&Add a node…"), {Qt::Key_Insert}, {}, [this] {
        if (m_place) {
            m_view.offerNodes(*m_place);
        } else {
            m_view.offerNextNode({});
        }
    });
    add(m_building, tr("Add a &note"), {QKeySequence("Ctrl+T")}, {}, [this] {
        m_view.typing().editNote(notesOf(m_document.workload()).size(), {.pos = {place().x(), place().y()}});
    });
    addMenu(
        m_building, tr("Edit a n&ote"), [this] { return !m_place && !notesOf(m_document.workload()).empty(); },
        [this](QMenu& menu) { fillNotesMenu(menu); });
    addSeparator(m_building);
    add(
        m_building, tr("&Edit"), {Qt::Key_Return, Qt::Key_Enter},
        [this] { return onlyNode() != nullptr || m_view.picked().note; }, [this] { m_view.editSelection(); });
    add(m_building, tr("&Rename"), {Qt::Key_F2}, oneNode, [this] { m_view.typing().rename(onlyPath()); });
    add(m_building, tr("&Preview its values"), {Qt::Key_Space}, oneNode, [this] { m_view.previewSelection(); });
    QMenu* wires = addMenu(m_building, tr("&Wire to"), oneNode, [this](QMenu& menu) { fillWireMenu(menu); });
    wires->setTitle(wires->title() + "\t" + QKeySequence("Ctrl+J").toString(QKeySequence::NativeText));
    Group unlisted;
    add(unlisted, tr("Wire to"), {QKeySequence("Ctrl+J")}, oneNode, [this, wires] {
        const QRectF box = m_view.canvas().lookOf(onlyPath())->box;
        wires->popup(m_view.viewport()->mapToGlobal(m_view.mapFromScene(box.topRight())));
        wires->setActiveAction(wires->actions().front());
    });
    add(
        m_building, tr("E&xpand the formula into nodes"), {QKeySequence("Ctrl+Shift+X")},
        [this] { return onlyNode() != nullptr && isOp(*onlyNode(), OpCode::Expr); },
        [this] {
            m_document.applyAndSelect(tr("Expand the formula"),
                                      [this](Workload& workload) { return expandFormula(workload, onlyPath()); });
        });
}

void CanvasActions::addBodyCommands() {
    const Test someNodes = [this] { return hasNodes(); };
    const Test carries = [this] { return onlyNode() != nullptr && carriesValues(*onlyNode()); };
    addSeparator(m_building);
    for (const auto& [text, keys, op] : {std::tuple{tr("Wrap in a &map"), "Ctrl+Shift+M", "map"},
                                         {tr("Wrap in a &loop"), "Ctrl+Shift+L", "while"},
                                         {tr("Wrap in a &call"), "Ctrl+G", "call"}}) {
        add(m_building, text, {QKeySequence(keys)}, someNodes, [this, title = QString(text).remove('&'), op = op] {
            m_document.applyAndSelect(title, [&](Workload& workload) {
                return std::vector{wrapNodes(workload, m_document.selection(), op)};
            });
        });
    }
    addMenu(m_building, tr("Move &into"), someNodes, [this](QMenu& menu) { fillMoveMenu(menu); });
    add(
        m_building, tr("Collapse or expand the &body"), {QKeySequence("Ctrl+B")},
        [this] { return onlyNode() != nullptr && !onlyNode()->bodies.empty(); },
        [this] {
            const bool collapses = !isCollapsed(*onlyNode());
            m_document.apply(collapses ? tr("Collapse") : tr("Expand"),
                             [&](Workload& workload) { setCollapsed(workload, onlyPath(), collapses); });
        });
    add(m_building, tr("Add a carried &value"), {}, carries, [this] {
        m_document.apply(tr("Add a carried value"),
                         [this](Workload& workload) { addCarriedValue(workload, onlyPath()); });
    });
    addMenu(m_building, tr("Remove a carried val&ue"), carries, [this](QMenu& menu) { fillCarriedMenu(menu); });
}

void CanvasActions::addViewing() {
    add(m_viewing, tr("Zoom &in"), {QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")}, {}, [this] { m_view.zoom(1); });
    add(m_viewing, tr("Zoom &out"), {QKeySequence::ZoomOut}, {}, [this] { m_view.zoom(-1); });
    add(m_viewing, tr("&Fit to the window"), {QKeySequence("Ctrl+0")}, {}, [this] { m_view.fit(); });
    add(m_viewing, tr("Tid&y the layout"), {QKeySequence("Ctrl+L")}, {}, [this] {
        m_document.apply(tr("Tidy"), tidyLayout);
        m_view.fit();
    });
    for (QAction* action : m_viewing) {
        action->setShortcutContext(Qt::WindowShortcut);
    }
}

void CanvasActions::addTo(QMenu& edit, QMenu& node, QMenu& view) const {
    edit.addActions({m_editing.begin(), m_editing.end()});
    connect(&edit, &QMenu::aboutToShow, this, &CanvasActions::refresh);
    node.addActions({m_building.begin(), m_building.end()});
    view.addActions({m_viewing.begin(), m_viewing.end()});
}

void CanvasActions::popUp(QPoint globalPoint, QPointF place) {
    m_place = place;
    m_view.setFocus();
    refresh();
    auto* menu = new QMenu(&m_view);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const Group* group : {&m_building, &m_editing, &m_viewing}) {
        for (QAction* action : *group) {
            if (action->isEnabled() && (group != &m_viewing || !hasNodes())) {
                menu->addAction(action);
            }
        }
        menu->addSeparator();
    }
    connect(menu, &QObject::destroyed, this, [this] {
        m_place.reset();
        refresh();
    });
    menu->popup(globalPoint);
}

void CanvasActions::refresh() {
    for (const auto& [action, applies] : m_tests) {
        action->setEnabled(!applies || applies() || textFieldFor(*action) != nullptr);
    }
}

QWidget* CanvasActions::textFieldFor(const QAction& action) const {
    QWidget* focus = m_view.window()->focusWidget();
    const bool isText = focus != nullptr && focus->metaObject()->indexOfSlot("paste()") >= 0;
    return isText && action.data().isValid() ? focus : nullptr;
}

const DrawnNode* CanvasActions::onlyNode() const {
    const bool isInSight = m_document.selection().size() == 1 && m_view.canvas().lookOf(onlyPath()) != nullptr;
    return isInSight ? findNode(m_document.workload(), onlyPath()) : nullptr;
}

const std::string& CanvasActions::onlyPath() const {
    return m_document.selection().front();
}

bool CanvasActions::hasNodes() const {
    return !m_document.selection().empty();
}

QPointF CanvasActions::place() const {
    return m_place.value_or(m_view.placeForNew());
}

bool CanvasActions::copy() {
    // It changes nothing, so it makes no step; but it is refused in the same way as an edit.
    return m_document.apply(tr("Copy"), [this](const Workload& workload) {
        Workload copied = copyNodes(workload, m_document.selection());
        makePathsAbsolute(copied);
        QGuiApplication::clipboard()->setText(toQt(formatWorkload(copied)));
    });
}

void CanvasActions::paste() {
    const CanvasScene::Spot spot = m_view.canvas().spotAt(place());
    m_document.applyAndSelect(tr("Paste"), [&](Workload& workload) {
        const QString text = QGuiApplication::clipboard()->text();
        if (!text.contains("\"nodes\"")) {
            throw InputError("the clipboard holds neither nodes nor the text of a workload");
        }
        return pasteNodes(workload, spot.graph, parseWorkload(text.toStdString()),
                          Position{std::round(spot.position.x), std::round(spot.position.y)});
    });
}

void CanvasActions::removeSelection(const QString& title) {
    m_document.apply(title, [this, picked = m_view.picked()](Workload& workload) {
        if (picked.wire) {
            disconnectWire(workload, *picked.wire);
        }
        if (picked.note) {
            setNote(workload, *picked.note, {});
        }
        for (const std::string& path : outermost(m_document.selection())) {
            removeNode(workload, path);
        }
    });
}

void CanvasActions::fillWireMenu(QMenu& menu) {
    const Workload& shown = m_document.workload();
    const auto outputs = static_cast<int>(Flows(shown).outputCount(*onlyNode()));
    for (int output = 0; output < outputs; ++output) {
        const Outlet outlet{graphPathOf(onlyPath()), onlyNode()->id, output};
        QMenu* list = outputs == 1 ? &menu : menu.addMenu(entryText(outletText(m_document, outlet).toStdString()));
        for (const Inlet& inlet : freeInletsFor(shown, outlet)) {
            list->addAction(inletText(shown, inlet), this, [this, wire = Wire{outlet, inlet}] {
                m_document.apply(tr("Connect"), [&](Workload& workload) {
                    if (const auto reason = whyNotFit(workload, m_document.inspection(), wire)) {
                        throw InputError(*reason);
                    }
                    connectWire(workload, wire);
                });
            });
        }
    }
}

void CanvasActions::fillMoveMenu(QMenu& menu) {
    std::vector<std::string> graphs;
    collectGraphs(m_document.workload().graph, "", graphs);
    for (const std::string& graph : graphs) {
        const auto rulesItOut = [&](const std::string& path) {
            return isWithin(graph, path) || graphPathOf(path) == graph;
        };
        if (std::ranges::none_of(outermost(m_document.selection()), rulesItOut)) {
            menu.addAction(graph.empty() ? tr("the workload itself") : entryText(graph), this, [this, graph] {
                m_document.applyAndSelect(tr("Move"), [&](Workload& workload) {
                    return moveToGraph(workload, m_document.selection(), graph);
                });
            });
        }
    }
}

void CanvasActions::fillCarriedMenu(QMenu& menu) {
    for (std::size_t index = 0; const std::string& name : carriedNames(*onlyNode())) {
        menu.addAction(entryText(name), this, [this, index] {
            m_document.apply(tr("Remove a carried value"),
                             [&](Workload& workload) { removeCarriedValue(workload, onlyPath(), index); });
        });
        ++index;
    }
}

void CanvasActions::fillNotesMenu(QMenu& menu) {
    for (std::size_t index = 0; const Note& note : notesOf(m_document.workload())) {
        menu.addAction(entryText(note.text), this, [this, index] {
            m_view.pickNote(index);
            m_view.editSelection();
        });
        ++index;
    }
}

} // namespace opscope::views
