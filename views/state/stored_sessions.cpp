#include "views/state/stored_sessions.h"

#include "engine/errors.h"
#include "engine/store/session_labels.h"
#include "views/state/results.h"
#include "views/theme/text.h"

#include <QTimer>

#include <algorithm>
#include <array>
#include <utility>

namespace opscope::views {
namespace {

constexpr int kWatchIntervalMs = 1'000;

} // namespace

StoredSessions::StoredSessions(Results& results)
    : m_results(results), m_catalog(results.database()), m_watch(new QTimer(this)), m_revision(m_catalog.revision()) {
    connect(m_watch, &QTimer::timeout, this, &StoredSessions::refresh);
    connect(&results, &Results::sessionChanged, this, [this] { m_withdrawn.reset(); });
    m_watch->start(kWatchIntervalMs);
}

bool StoredSessions::attempt(const QString& lead, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const Error& error) {
        emit failed(lead + ": " + toQt(error.what()));
        return false;
    }
}

bool StoredSessions::change(const QString& lead, const std::function<void()>& work) {
    const bool isDone = attempt(lead, work);
    if (isDone) {
        followShown();
        emit changed();
    }
    return isDone;
}

std::vector<SessionSummary> StoredSessions::list(Shelf shelf) {
    std::vector<SessionSummary> sessions;
    attempt(tr("Cannot list the sessions"), [&] { sessions = m_catalog.list(shelf); });
    if (shelf == Shelf::Kept) {
        m_running.clear();
    }
    for (const SessionSummary& session : sessions) {
        if (session.status == SessionStatus::Running) {
            m_running.push_back(session.id);
        }
    }
    return sessions;
}

std::optional<SessionDetails> StoredSessions::details(SessionId id) {
    std::optional<SessionDetails> details;
    attempt(tr("Cannot read the session"), [&] { details = m_catalog.details(id); });
    return details;
}

bool StoredSessions::rename(SessionId id, const QString& name) {
    return change(tr("Cannot rename"), [&] { m_catalog.rename(id, name.toStdString()); });
}

bool StoredSessions::setNotes(SessionId id, const QString& notes) {
    return change(tr("Cannot store the notes"), [&] { m_catalog.setNotes(id, notes.toStdString()); });
}

bool StoredSessions::retag(const std::vector<SessionId>& ids, const std::vector<std::string>& before,
                           const QString& typed) {
    return change(tr("Cannot store the tags"), [&] {
        const std::string words = QString(typed).replace(',', ' ').simplified().toStdString();
        m_catalog.changeTags(ids, words.empty() ? std::vector<std::string>() : splitTags(std::array{words}), before);
    });
}

bool StoredSessions::remove(const std::vector<SessionId>& ids) {
    return change(tr("Cannot delete"), [&] {
        m_catalog.remove(ids);
        m_removals.push_back(ids);
    });
}

bool StoredSessions::restore(const std::vector<SessionId>& ids) {
    return change(tr("Cannot restore"), [&] {
        m_catalog.restore(ids);
        forgetRemovalOf(ids);
    });
}

bool StoredSessions::purge(const std::vector<SessionId>& ids) {
    return change(tr("Cannot erase"), [&] {
        m_catalog.purge(ids);
        forgetRemovalOf(ids);
    });
}

void StoredSessions::forgetRemovalOf(const std::vector<SessionId>& ids) {
    for (std::vector<SessionId>& removal : m_removals) {
        std::erase_if(removal, [&](SessionId id) { return std::ranges::find(ids, id) != ids.end(); });
    }
    std::erase(m_removals, std::vector<SessionId>());
}

std::vector<SessionId> StoredSessions::undoRemove() {
    if (m_removals.empty()) {
        return {};
    }
    std::vector<SessionId> ids = m_removals.back();
    // Another program may have restored or erased some since.
    const std::vector<SessionSummary> deleted = list(Shelf::Deleted);
    std::erase_if(ids, [&](SessionId id) { return std::ranges::count(deleted, id, &SessionSummary::id) == 0; });
    if (ids.empty()) {
        m_removals.pop_back();
        emit failed(tr("Cannot undo: another program has restored or erased those sessions."));
        emit changed();
        return {};
    }
    m_removals.back() = ids;
    return restore(ids) ? ids : std::vector<SessionId>();
}

void StoredSessions::setWatching(bool isWatching) {
    if (isWatching) {
        m_watch->start();
    } else {
        m_watch->stop();
    }
    refresh();
}

void StoredSessions::refresh() {
    bool hasChanged = false;
    try {
        const std::int64_t revision = m_catalog.revision();
        std::vector<SessionId> running = m_running;
        if (const Session* shown = m_results.session();
            shown != nullptr && shown->summary.status == SessionStatus::Running) {
            running.push_back(shown->summary.id);
        }
        const auto hasEnded = [this](SessionId id) { return m_catalog.summary(id).status != SessionStatus::Running; };
        hasChanged = std::exchange(m_revision, revision) != revision || std::ranges::any_of(running, hasEnded);
    } catch (const Error&) {
        // A message every second would be worse than none. Whatever the user does next will give the cause.
        return;
    }
    if (hasChanged) {
        m_running.clear();
        followShown();
        emit changed();
    }
}

void StoredSessions::followShown() {
    const Session* shown = m_results.session();
    if (shown == nullptr && !m_withdrawn) {
        return;
    }
    const SessionId id = shown != nullptr ? shown->summary.id : *m_withdrawn;
    std::optional<SessionSummary> stored;
    try {
        stored = m_catalog.summary(id);
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): it has been erased
    } catch (const Error& error) {
        emit failed(toQt(error.what()));
        return;
    }
    if (!stored || stored->isDeleted) {
        if (shown != nullptr) {
            m_results.clear();
            m_withdrawn = id;
        }
    } else if (shown == nullptr || stored->name != shown->summary.name || stored->status != shown->summary.status ||
               (stored->status == SessionStatus::Running && m_watch->isActive())) {
        m_results.show(id);
    }
}

} // namespace opscope::views
