#include "app/cli/catalog_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/session_json.h"
#include "app/cli/table.h"
#include "engine/errors.h"
#include "engine/store/id_text.h"
#include "engine/store/session_catalog.h"
#include "engine/store/session_labels.h"
#include "engine/store/session_search.h"
#include "engine/workload/utf8.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace opscope::cli {
namespace {

/// The first line, cut at a whole character.
std::string startOf(const std::string& notes) {
    constexpr std::size_t kMostBytes = 40;
    std::size_t end = std::min({notes.find('\n'), notes.size(), kMostBytes});
    while (end > 0 && end < notes.size() && isContinuation(notes[end])) {
        --end;
    }
    return notes.substr(0, end) + (end < notes.size() ? "…" : "");
}

std::string listAsTable(const SessionCatalog& catalog, std::span<const SessionSummary> sessions) {
    Table table({{"id", kRight},
                 {"name"},
                 {"workload"},
                 {"started"},
                 {"status"},
                 {"points", kRight},
                 {"origin"},
                 {"tags"},
                 {"notes"}});
    for (const SessionSummary& session : sessions) {
        table.addRow({idText(session.id), session.name, session.workload, session.started,
                      std::string(statusName(session.status)), std::to_string(catalog.pointCount(session.id)),
                      std::string(session.origin == SessionOrigin::Measured ? "" : originName(session.origin)),
                      fmt::format("{}", fmt::join(session.tags, ",")), startOf(session.notes)});
    }
    return table.text();
}

JsonObject listAsJson(const SessionCatalog& catalog, std::span<const SessionSummary> sessions) {
    JsonList list;
    for (const SessionSummary& session : sessions) {
        JsonObject fields = summaryAsJson(session, "id");
        fields.emplace_back("points", std::int64_t{catalog.pointCount(session.id)});
        list.emplace_back(std::move(fields));
    }
    return {{"sessions", list}};
}

int printSessions(const Arguments& arguments) {
    SessionSearch search(arguments.search.value_or(""));
    for (const std::string& tag : splitTags(arguments.tags)) {
        search.requireTag(tag);
    }
    const SessionCatalog catalog(databaseFrom(arguments));
    std::vector<SessionSummary> sessions = catalog.list(arguments.choosesDeleted ? Shelf::Deleted : Shelf::Kept);
    const std::size_t leftOut = std::erase_if(sessions, [&](const auto& session) { return !search.matches(session); });
    if (arguments.printsJson) {
        printJsonLine(listAsJson(catalog, sessions));
    } else if (!sessions.empty()) {
        printText(listAsTable(catalog, sessions));
    } else if (leftOut > 0) {
        printText("No session matches.\n");
    } else {
        printText(arguments.choosesDeleted ? "There are no deleted sessions.\n"
                                           : "There are no sessions yet. `opscope-cli run FILE` stores one.\n");
    }
    return kExitDone;
}

/// With --json, each command that labels a session prints it as it is now, in place of `text`.
int printLabelled(const Arguments& arguments, const SessionSummary& session, const std::string& text) {
    if (arguments.printsJson) {
        printJsonLine(summaryAsJson(session, "session"));
    } else {
        printText(text);
    }
    return kExitDone;
}

int renameSession(const Arguments& arguments) {
    SessionCatalog catalog(databaseFrom(arguments));
    const SessionSummary before = catalog.summary(catalog.find(arguments.session, Shelf::Kept));
    catalog.rename(before.id, arguments.newName);
    const SessionSummary after = catalog.summary(before.id);
    return printLabelled(arguments, after,
                         fmt::format("Renamed {} to '{}'.\n", describeSession(before), onOneLine(after.name)));
}

int noteSession(const Arguments& arguments) {
    SessionCatalog catalog(databaseFrom(arguments));
    const SessionId id = catalog.find(arguments.session, Shelf::Kept);
    if (arguments.appendsNotes && !arguments.notes) {
        throw InputError("--append needs the TEXT to add");
    }
    if (arguments.notes) {
        catalog.setNotes(id, (arguments.appendsNotes ? catalog.summary(id).notes + "\n" : "") + *arguments.notes);
    }
    const SessionSummary session = catalog.summary(id);
    return printLabelled(arguments, session, asLines(session.notes));
}

int tagSession(const Arguments& arguments) {
    SessionCatalog catalog(databaseFrom(arguments));
    const SessionId id = catalog.find(arguments.session, Shelf::Kept);
    if (!arguments.tags.empty() || !arguments.removedTags.empty()) {
        catalog.changeTags(std::array{id}, splitTags(arguments.tags), splitTags(arguments.removedTags));
    }
    const SessionSummary session = catalog.summary(id);
    return printLabelled(arguments, session, asLines(fmt::format("{}", fmt::join(session.tags, "\n"))));
}

/// Each once, however often it was named.
std::vector<SessionId> findAll(const SessionCatalog& catalog, std::span<const std::string> words, Shelf shelf) {
    std::vector<SessionId> ids;
    for (const std::string& word : words) {
        if (const SessionId id = catalog.find(word, shelf); std::ranges::find(ids, id) == ids.end()) {
            ids.push_back(id);
        }
    }
    return ids;
}

/// Makes the change, and says which sessions it was made to.
int changeAll(const Arguments& arguments, SessionCatalog& catalog, std::span<const SessionId> ids,
              void (SessionCatalog::*change)(std::span<const SessionId>), std::string_view verb,
              std::string_view hint = {}) {
    std::string text;
    JsonList list;
    for (const SessionId id : ids) {
        text += fmt::format("{} {}.\n", verb, describeSession(catalog.summary(id)));
        list.emplace_back(static_cast<std::int64_t>(id));
    }
    (catalog.*change)(ids);
    if (arguments.printsJson) {
        printJsonLine(JsonObject{{"sessions", list}});
    } else {
        printText(ids.empty() ? "There are no deleted sessions.\n" : text.append(hint));
    }
    return kExitDone;
}

int deleteSessions(const Arguments& arguments) {
    SessionCatalog catalog(databaseFrom(arguments));
    return changeAll(arguments, catalog, findAll(catalog, arguments.sessions, Shelf::Kept), &SessionCatalog::remove,
                     "Deleted", "`opscope-cli restore` undoes this.\n");
}

int restoreSessions(const Arguments& arguments) {
    SessionCatalog catalog(databaseFrom(arguments));
    const std::vector<SessionId> ids =
        arguments.sessions.empty() ? catalog.lastRemoved() : findAll(catalog, arguments.sessions, Shelf::Deleted);
    if (ids.empty()) {
        throw InputError("there is no deleted session to restore");
    }
    return changeAll(arguments, catalog, ids, &SessionCatalog::restore, "Restored");
}

int purgeSessions(const Arguments& arguments) {
    if (arguments.choosesDeleted != arguments.sessions.empty()) {
        throw InputError("either name the deleted sessions to erase for good, or give --all");
    }
    SessionCatalog catalog(databaseFrom(arguments));
    std::vector<SessionId> ids = findAll(catalog, arguments.sessions, Shelf::Deleted);
    if (arguments.choosesDeleted) {
        for (const SessionSummary& session : catalog.list(Shelf::Deleted)) {
            ids.push_back(session.id);
        }
    }
    return changeAll(arguments, catalog, ids, &SessionCatalog::purge, "Erased");
}

} // namespace

void declareCatalogCommands(const CommandBuilder& program) {
    program.command("sessions", "List the stored sessions, the newest first", printSessions)
        .value("--search", "TEXT", &Arguments::search,
               "Only those with every word in their name, workload, notes or tags; also tag:X, status:X and id:X")
        .values("--tag", "A,B", &Arguments::tags, "Only those with all these tags")
        .flag("--deleted", &Arguments::choosesDeleted, "List the deleted sessions in place of the others")
        .database()
        .json();
    program.command("rename", "Give a session another name", renameSession)
        .session()
        .operand("NAME", &Arguments::newName, "The new name")
        .database()
        .json();
    program.command("note", "Print or replace a session's notes", noteSession)
        .session()
        .value("TEXT", " ", &Arguments::notes, "The new notes; '' clears them")
        .flag("--append", &Arguments::appendsNotes, "Add TEXT as a new line, and keep the notes so far")
        .database()
        .json();
    program.command("tag", "Add tags to a session or remove them, and print its tags", tagSession)
        .session()
        .operands("TAG", 0, &Arguments::tags, "The tags to add")
        .values("--remove", "A,B", &Arguments::removedTags, "The tags to remove")
        .database()
        .json();
    program.command("delete", "Delete sessions, in a way that `restore` undoes", deleteSessions)
        .operands("SESSION", 1, &Arguments::sessions, "Their ids or names")
        .database()
        .json();
    program.command("restore", "Bring deleted sessions back", restoreSessions)
        .operands("SESSION", 0, &Arguments::sessions, "Their ids or names (default: those of the last `delete`)")
        .database()
        .json();
    program.command("purge", "Erase deleted sessions for good", purgeSessions)
        .operands("SESSION", 0, &Arguments::sessions, "Their ids or names")
        .flag("--all", &Arguments::choosesDeleted, "Erase every deleted session")
        .database()
        .json();
}

} // namespace opscope::cli
