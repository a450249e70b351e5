#include "views/state/document.h"

#include "engine/edit/edits.h"
#include "engine/edit/follow_streams.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/edit/siblings.h"
#include "engine/errors.h"
#include "engine/workload/file_paths.h"
#include "views/theme/text.h"

#include <QUndoStack>

#include <algorithm>

namespace opscope::views {

/// Holds the state on the other side of an edit, so that undo and redo are the same swap.
class Document::Step : public QUndoCommand {
public:
    Step(Document& document, const QString& title, Workload workload, std::vector<std::string> selection, bool isNudge)
        : QUndoCommand(title), m_document(document), m_workload(std::move(workload)), m_selection(std::move(selection)),
          m_isNudge(isNudge) {}

    int id() const override { return m_isNudge ? 1 : -1; }
    /// This step holds the state before both already.
    bool mergeWith(const QUndoCommand* /*later*/) override { return m_selection == m_document.m_selection; }

    void undo() override { redo(); }
    void redo() override {
        Workload workload = std::exchange(m_workload, m_document.m_workload);
        // The step may be older than a save to another folder.
        opscope::moveToFolder(workload, m_workload.folder);
        m_document.restore(workload, std::exchange(m_selection, m_document.m_selection));
    }

private:
    Document& m_document;
    Workload m_workload;
    std::vector<std::string> m_selection;
    bool m_isNudge;
};

Document::Document(QObject* parent) : QObject(parent), m_history(new QUndoStack(this)) {}

void Document::reset(Workload workload) {
    select({});
    finishTyping();
    placeNodes(workload);
    m_history->clear();
    m_failures.clear();
    emit replaced();
    restore(workload, {});
}

void Document::moveToFolder(const std::filesystem::path& folder) {
    Workload moved = m_workload;
    opscope::moveToFolder(moved, folder);
    restore(moved, m_selection);
}

bool Document::apply(const QString& title, const Edit& edit) {
    return applyAndSelect(title, [&](Workload& workload) {
        edit(workload);
        return m_selection;
    });
}

bool Document::applyAndSelect(const QString& title, const SelectingEdit& edit) {
    return makeStep(title, edit, false);
}

void Document::nudge(Position by) {
    const auto move = [&](Workload& workload) {
        moveNodes(workload, m_selection, by);
        return m_selection;
    };
    makeStep(tr("Move"), move, true);
}

bool Document::makeStep(const QString& title, const SelectingEdit& edit, bool isNudge) {
    dropDraft();
    Workload edited = m_workload;
    std::vector<std::string> selection;
    try {
        selection = edit(edited);
        followStreams(m_workload, edited);
    } catch (const Error& error) {
        ++m_refusals;
        emit refused(tr("Cannot %1: %2").arg(title.left(1).toLower() + title.mid(1), toQt(error.what())));
        return false;
    }
    if (edited == m_workload) {
        return true;
    }
    placeNodes(edited);
    if (!computesTheSame(m_workload, edited)) {
        makeRoom(m_workload, edited);
    }
    m_history->push(new Step(*this, title, std::move(edited), std::move(selection), isNudge));
    return true;
}

void Document::addNode(const std::string& graphPath, const std::string& op, Position position,
                       const std::function<void(Workload&, const std::string&)>& wire) {
    finishTyping();
    applyAndSelect(tr("Add %1").arg(toQt(op)), [&](Workload& workload) {
        const std::string path = opscope::addNode(workload, graphPath, op, position);
        if (wire) {
            wire(workload, path);
        }
        placeNodes(workload);
        settleNodes(workload, siblingsAt(workload, {path}), position);
        return std::vector{path};
    });
}

void Document::addNode(const std::string& op) {
    finishTyping();
    const std::string graphPath = m_selection.empty() ? "" : graphPathOf(m_selection.front());
    addNode(graphPath, op, freePosition(m_workload, graphPath));
}

bool Document::renameNode(const std::string& path, const std::string& id) {
    return applyAndSelect(tr("Rename"), [&](Workload& workload) {
        renameInGraph(workload, graphPathOf(path), std::string(nodeAt(workload, path).id), id);
        return std::vector{nodePath(graphPathOf(path), id)};
    });
}

bool Document::finishTyping() {
    const int before = m_refusals;
    emit typingMustFinish();
    return m_refusals == before;
}

void Document::tryOut(const Edit& edit) {
    Workload draft = m_workload;
    try {
        edit(draft);
        followStreams(m_workload, draft);
    } catch (const Error&) {
        dropDraft(); // It is refused with the reason if it is still wrong when the typing ends.
        return;
    }
    placeNodes(draft);
    m_draft = {draft, inspect(draft)};
    emit draftChanged();
}

void Document::dropDraft() {
    if (std::exchange(m_draft, std::nullopt)) {
        emit draftChanged();
    }
}

void Document::restore(const Workload& workload, std::vector<std::string> selection) {
    if (!computesTheSame(m_workload, workload)) {
        m_failures.clear();
    }
    m_draft.reset();
    m_workload = workload;
    m_inspection = inspect(m_workload);
    std::erase_if(selection, [this](const std::string& path) { return findNode(m_workload, path) == nullptr; });
    const bool isSameSelection = std::exchange(m_selection, selection) == selection;
    if (!isSameSelection) {
        m_selectedOp.reset();
    }
    emit changed();
    if (!isSameSelection) {
        emit selectionChanged();
    }
}

void Document::markFailure(const Problem& failure) {
    if (!failure.node.empty() && problemAt(failure.node).isEmpty()) {
        m_failures.push_back(failure);
        emit changed();
    }
}

void Document::clearFailures() {
    m_failures.clear();
    emit changed();
}

QString Document::problemAt(const std::string& path) const {
    QStringList messages;
    for (const auto* problems : {&shownInspection().problems, &m_failures}) {
        for (const Problem& problem : *problems) {
            if (problem.node == path) {
                messages += toQt(problem.message);
            }
        }
    }
    return messages.join('\n');
}

QString Document::typeAt(const std::string& path) const {
    QStringList types;
    if (const auto found = shownInspection().types.find(path); found != shownInspection().types.end()) {
        for (const std::string& type : found->second) {
            types += toQt(type);
        }
    }
    return types.join(", ");
}

bool Document::isSelected(const std::string& path) const {
    return std::ranges::count(m_selection, path) > 0;
}

void Document::select(std::vector<std::string> paths) {
    setSelection(std::move(paths), std::nullopt);
}

void Document::selectOp(const OpKey& op) {
    setSelection({op.node}, op);
}

bool Document::isOpSelected(const OpKey& op) const {
    if (m_selectedOp) {
        return op == m_selectedOp;
    }
    return std::ranges::any_of(m_selection, [&](const std::string& path) { return isWithin(op.node, path); });
}

void Document::setSelection(std::vector<std::string> paths, std::optional<OpKey> op) {
    if (paths == m_selection && op == m_selectedOp) {
        return;
    }
    finishTyping();
    std::erase_if(paths, [this](const std::string& path) { return findNode(m_workload, path) == nullptr; });
    m_selection = std::move(paths);
    m_selectedOp = std::move(op);
    emit selectionChanged();
}

} // namespace opscope::views
