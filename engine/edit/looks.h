#pragma once

#include "engine/edit/geometry.h"

// What only the canvas reads. It is kept under keys that start with "x_", so the checker and the engine pass it by.

namespace opscope {

constexpr std::string_view kCollapsedKey = "x_collapsed";
constexpr std::string_view kNotesKey = "x_notes";

/// Whether a container is drawn as a card.
bool isCollapsed(const DrawnNode& node);
/// The outermost collapsed container round a node or a body, or else the path itself.
std::string shownPathOf(const Workload& workload, const std::string& path);

/// A text that lies on the canvas.
struct Note {
    std::string text;
    Position pos;

    Box box() const;
};

/// Entries that are not of the form {"text", "pos"} are left out.
std::vector<Note> notesOf(const Workload& workload);
/// `index` may be one past the last, which adds a note. Blank text removes it.
void setNote(Workload& workload, std::size_t index, const Note& note);

/// Whether two workloads differ in nothing but their looks, labels, name, notes and sweep. Paths are the same
/// if they name the same place.
bool computesTheSame(const Workload& first, const Workload& second);

} // namespace opscope
