#pragma once

#include "engine/store/session_catalog.h"

#include <QObject>

#include <functional>

class QTimer;

namespace opscope::views {

class Results;

/// The database's sessions as the window knows them. It notices what other programs do to them, and keeps the results
/// on show in step. Nothing here throws: what goes wrong is told by `failed`.
class StoredSessions : public QObject {
    Q_OBJECT

public:
    explicit StoredSessions(Results& results);

    /// Both read the database anew. The newest come first.
    std::vector<SessionSummary> list(Shelf shelf);
    std::optional<SessionDetails> details(SessionId id);

    /// Each is false if it was refused.
    bool rename(SessionId id, const QString& name);
    bool setNotes(SessionId id, const QString& notes);
    /// Gives the sessions the tags in `typed`, in place of those in `before`.
    bool retag(const std::vector<SessionId>& ids, const std::vector<std::string>& before, const QString& typed);
    bool remove(const std::vector<SessionId>& ids);
    bool restore(const std::vector<SessionId>& ids);
    bool purge(const std::vector<SessionId>& ids);

    /// Deletions made here can be undone, the last first.
    bool canUndoRemove() const { return !m_removals.empty(); }
    /// Gives the sessions that came back.
    std::vector<SessionId> undoRemove();

    /// Looks for changes now, as it does by itself every second.
    void refresh();
    /// A run of this window tells of its own progress, and should not share the processor with the looking.
    void setWatching(bool isWatching);

signals:
    void changed();
    void failed(const QString& message);

private:
    bool attempt(const QString& lead, const std::function<void()>& work);
    bool change(const QString& lead, const std::function<void()>& work);
    void forgetRemovalOf(const std::vector<SessionId>& ids);
    void followShown();

    Results& m_results;
    SessionCatalog m_catalog;
    QTimer* m_watch;
    std::int64_t m_revision;
    /// Their processes can die without a change to the file.
    std::vector<SessionId> m_running;
    std::vector<std::vector<SessionId>> m_removals;
    /// Deleted while on show, with its workload still on the canvas.
    std::optional<SessionId> m_withdrawn;
};

} // namespace opscope::views
