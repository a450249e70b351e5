#include "engine/edit/looks.h"

#include "engine/edit/paths.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/json_access.h"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr double kNoteWidth = 240;
constexpr double kNoteMargins = 22;
constexpr double kNoteLineHeight = 16;
/// Fewer than fit, as lines break between words.
constexpr std::size_t kLettersInALine = 30;

std::optional<Note> noteOf(const JsonValue& entry) {
    const auto* text = memberOf<std::string>(entry, "text");
    const auto* pos = memberOf<JsonList>(entry, "pos");
    if (text == nullptr || pos == nullptr || pos->size() != 2 || !numberIn(pos->front()) || !numberIn(pos->back())) {
        return std::nullopt;
    }
    return Note{*text, {*numberIn(pos->front()), *numberIn(pos->back())}};
}

JsonList entriesOf(const Workload& workload) {
    const JsonValue* list = findKey(workload.graph.extensions, kNotesKey);
    return list == nullptr || list->as<JsonList>() == nullptr ? JsonList() : *list->as<JsonList>();
}

DrawnGraph withoutLooks(DrawnGraph graph) {
    for (DrawnNode& node : graph.nodes) {
        node.pos.reset();
        node.label.clear();
        eraseKey(node.attributes, kCollapsedKey);
        for (DrawnGraph& body : node.bodies) {
            body = withoutLooks(std::move(body));
        }
    }
    return graph;
}

DrawnGraph computation(Workload workload) {
    makePathsAbsolute(workload);
    eraseKey(workload.graph.extensions, kNotesKey);
    return withoutLooks(std::move(workload.graph));
}

} // namespace

bool isCollapsed(const DrawnNode& node) {
    const JsonValue* flag = node.bodies.empty() ? nullptr : findKey(node.attributes, kCollapsedKey);
    return flag != nullptr && *flag == JsonValue(true);
}

std::string shownPathOf(const Workload& workload, const std::string& path) {
    std::string shown = path;
    for (std::string above = graphPathOf(path); !above.empty(); above = graphPathOf(above)) {
        if (const DrawnNode* node = findNode(workload, above); node != nullptr && isCollapsed(*node)) {
            shown = above;
        }
    }
    return shown;
}

Box Note::box() const {
    std::size_t lines = 0;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        lines += 1 + ((end - start) / kLettersInALine);
        start = end + 1;
    }
    return {pos.x, pos.y, kNoteWidth, kNoteMargins + (static_cast<double>(lines) * kNoteLineHeight)};
}

std::vector<Note> notesOf(const Workload& workload) {
    std::vector<Note> notes;
    for (const JsonValue& entry : entriesOf(workload)) {
        if (auto note = noteOf(entry)) {
            notes.push_back(std::move(*note));
        }
    }
    return notes;
}

void setNote(Workload& workload, std::size_t index, const Note& note) {
    JsonList entries = entriesOf(workload);
    auto entry = std::ranges::find_if(entries, [&](const JsonValue& each) { return noteOf(each) && index-- == 0; });
    if (entry == entries.end()) {
        entry = entries.insert(entry, JsonObject());
    }
    setKey(std::get<JsonObject>(*entry), "text", note.text);
    setKey(std::get<JsonObject>(*entry), "pos",
           JsonList{std::int64_t{std::lround(note.pos.x)}, std::int64_t{std::lround(note.pos.y)}});
    if (note.text.find_first_not_of(" \t\n") == std::string::npos) {
        entries.erase(entry);
    }
    if (entries.empty()) {
        eraseKey(workload.graph.extensions, kNotesKey);
    } else {
        setKey(workload.graph.extensions, kNotesKey, std::move(entries));
    }
}

bool computesTheSame(const Workload& first, const Workload& second) {
    return first.params == second.params && computation(first) == computation(second);
}

} // namespace opscope
