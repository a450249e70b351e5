#pragma once

#include "engine/check/inspect.h"
#include "engine/workload/workload.h"

#include <QObject>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

class QUndoStack;

namespace opscope::views {

/// Names the rows of one op in any point's trace. The node is empty for what belongs to the call as a whole.
struct OpKey {
    std::string node;
    std::string op;

    bool operator==(const OpKey&) const = default;
};

/// The workload being edited, its history, what the checker says of it, and what is selected in it.
class Document : public QObject {
    Q_OBJECT

public:
    using Edit = std::function<void(Workload&)>;
    /// Gives the nodes to select.
    using SelectingEdit = std::function<std::vector<std::string>(Workload&)>;

    explicit Document(QObject* parent = nullptr);

    const Workload& workload() const { return m_workload; }
    const Inspection& inspection() const { return m_inspection; }
    QUndoStack& history() const { return *m_history; }

    /// Starts afresh, with no history and nothing unsaved.
    void reset(Workload workload);
    /// Has the paths count from another folder, and name the same files. This is no step of the history.
    void moveToFolder(const std::filesystem::path& folder);
    /// Makes one undoable step of the edit. If it throws an Error nothing changes, and `refused` gives the reason.
    bool apply(const QString& title, const Edit& edit);
    bool applyAndSelect(const QString& title, const SelectingEdit& edit);
    /// Moves the selected nodes. A run of nudges is one step.
    void nudge(Position by);
    /// `wire` may connect the new node, whose path it gets.
    void addNode(const std::string& graphPath, const std::string& op, Position position,
                 const std::function<void(Workload&, const std::string&)>& wire = {});
    /// Beside the selected node, or else in the workload's own graph.
    void addNode(const std::string& op);
    /// Renames a node, which stays selected.
    bool renameNode(const std::string& path, const std::string& id);
    /// Has editors apply what is still being typed. False if that was refused.
    bool finishTyping();

    /// Shows what an edit that is still being typed would give: types and problems follow it, until the next change.
    void tryOut(const Edit& edit);
    void dropDraft();
    /// The draft, or else the workload.
    const Workload& shownWorkload() const { return m_draft ? m_draft->workload : m_workload; }
    const Inspection& shownInspection() const { return m_draft ? m_draft->inspection : m_inspection; }

    /// Marks a node that failed in a run, until the workload next computes something else.
    void markFailure(const Problem& failure);
    void clearFailures();
    /// What is wrong with a node, or with the workload as a whole for the empty path.
    QString problemAt(const std::string& path) const;
    /// The types of a node's outputs, or of an arg.
    QString typeAt(const std::string& path) const;

    const std::vector<std::string>& selection() const { return m_selection; }
    bool isSelected(const std::string& path) const;
    void select(std::vector<std::string> paths);
    /// Selects the op's node, and of all its ops this one.
    void selectOp(const OpKey& op);
    /// Whether it is the selected op; or, if none is, whether it belongs to a selected node or to one inside that.
    bool isOpSelected(const OpKey& op) const;
    bool hasSelection() const { return m_selectedOp || !m_selection.empty(); }

signals:
    /// Another workload has taken this one's place. `changed` follows.
    void replaced();
    void changed();
    void draftChanged();
    void selectionChanged();
    void typingMustFinish();
    void refused(const QString& reason);

private:
    class Step;
    struct Draft {
        Workload workload;
        Inspection inspection;
    };

    void restore(const Workload& workload, std::vector<std::string> selection);
    void setSelection(std::vector<std::string> paths, std::optional<OpKey> op);
    bool makeStep(const QString& title, const SelectingEdit& edit, bool isNudge);

    Workload m_workload;
    Inspection m_inspection;
    std::optional<Draft> m_draft;
    std::vector<Problem> m_failures;
    std::vector<std::string> m_selection;
    std::optional<OpKey> m_selectedOp;
    QUndoStack* m_history;
    int m_refusals = 0;
};

} // namespace opscope::views
