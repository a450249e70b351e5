#include "engine/store/recording_tables.h"

#include "engine/errors.h"
#include "engine/readers/crc32c.h"

#include <algorithm>

namespace opscope {
namespace {

std::string ownersAsJson(const std::vector<LineOwner>& owners) {
    JsonList rows;
    for (const LineOwner& owner : owners) {
        rows.emplace_back(JsonList{owner.line, owner.node, owner.op});
    }
    return toJson(rows);
}

/// Reads the id of the row with this text, which it adds if there is none.
std::int64_t internText(const Database& database, const CodeListing& listing) {
    const std::string owners = ownersAsJson(listing.owners);
    const std::uint32_t checksum = crc32c(listing.text);
    const auto idFrom = [&](std::string_view sql) -> std::optional<std::int64_t> {
        Statement statement(database, sql);
        statement.bind("checksum", checksum).bind("text", listing.text).bind("owners", owners);
        return statement.next() ? std::optional(statement.integer("id")) : std::nullopt;
    };
    const std::optional<std::int64_t> known =
        idFrom("SELECT id FROM code_text WHERE checksum = :checksum AND text = :text AND owners = :owners");
    return known ? *known
                 : *idFrom("INSERT INTO code_text (checksum, text, owners) VALUES (:checksum, :text, :owners) "
                           "RETURNING id");
}

std::vector<LineOwner> readOwners(const Database& database, const std::string& json) {
    Statement rows(database, "SELECT value ->> 0 AS line, value ->> 1 AS node, value ->> 2 AS op "
                             "FROM json_each(:owners) ORDER BY line, key");
    rows.bind("owners", json);
    std::vector<LineOwner> owners;
    while (rows.next()) {
        owners.push_back({rows.integer("line"), rows.text("node"), rows.text("op")});
    }
    return owners;
}

CodeLanguage languageNamed(const std::string& name) {
    const auto* found = std::ranges::find(kCodeLanguageNames, name);
    if (found == kCodeLanguageNames.end()) {
        throw InputError("the database has code in an unknown language '" + name + "'");
    }
    return static_cast<CodeLanguage>(found - kCodeLanguageNames.begin());
}

} // namespace

void writeRecording(const Database& database, PointId point, const Recording& recording) {
    if (const PackedTimeline& timeline = recording.timeline; !timeline.bytes.empty()) {
        Statement(database, "INSERT INTO timeline (point_id, events, dropped_events, packed) "
                            "VALUES (:point, :events, :dropped, :packed)")
            .bind("point", point)
            .bind("events", timeline.spans)
            .bind("dropped", timeline.droppedSpans)
            .bindBlob("packed", timeline.bytes)
            .run();
    }
    for (int position = 0; const CodeListing& listing : recording.code) {
        Statement(database, "INSERT INTO listing (point_id, position, name, title, summary, language, text_id) "
                            "VALUES (:point, :position, :name, :title, :summary, :language, :text)")
            .bind("point", point)
            .bind("position", position++)
            .bind("name", listing.name)
            .bind("title", listing.title)
            .bind("summary", listing.summary)
            .bind("language", kCodeLanguageNames.at(static_cast<std::size_t>(listing.language)))
            .bind("text", internText(database, listing))
            .run();
    }
}

PackedTimeline readTimeline(const Database& database, PointId point) {
    Statement row(database, "SELECT * FROM timeline WHERE point_id = :point");
    if (!row.bind("point", point).next()) {
        return {};
    }
    return {row.integer("events"), row.integer("dropped_events"), row.blob("packed")};
}

std::vector<CodeListing> readCode(const Database& database, PointId point) {
    Statement rows(database, "SELECT * FROM listing JOIN code_text ON code_text.id = text_id "
                             "WHERE point_id = :point ORDER BY position");
    rows.bind("point", point);
    std::vector<CodeListing> listings;
    while (rows.next()) {
        listings.push_back({rows.text("name"), rows.text("title"), rows.text("summary"),
                            languageNamed(rows.text("language")), rows.text("text"),
                            readOwners(database, rows.text("owners"))});
    }
    return listings;
}

} // namespace opscope
