#include "engine/workload/text_places.h"

#include "engine/errors.h"
#include "engine/workload/json_access.h"
#include "engine/workload/json_document.h"
#include "engine/workload/workload.h"

#include <sstream>

namespace opscope {
namespace {

const JsonValue* nodeIn(const JsonValue& graph, const std::string& graphPath, std::string_view wanted) {
    const auto* nodes = memberOf<JsonList>(graph, "nodes");
    if (nodes == nullptr) {
        return nullptr;
    }
    for (const JsonValue& node : *nodes) {
        const auto* id = memberOf<std::string>(node, "id");
        if (id == nullptr) {
            continue;
        }
        const std::string path = nodePath(graphPath, *id);
        if (path == wanted) {
            return &node;
        }
        for (const auto& [role, body] : *node.as<JsonObject>()) {
            if (const JsonValue* found = nodeIn(body, bodyPath(path, role), wanted)) {
                return found;
            }
        }
    }
    return nullptr;
}

} // namespace

std::optional<TextPosition> placeOfNode(std::string_view text, std::string_view path) {
    const JsonDocument document(text);
    const JsonValue* node = nodeIn(document.root(), "", path);
    return node == nullptr ? std::nullopt : std::optional(document.positionOf(*node));
}

std::optional<TextPosition> placeOfError(const Error& error) {
    std::istringstream words(error.problem());
    std::string line;
    std::string column;
    char comma = 0;
    TextPosition place;
    words >> line >> place.line >> comma >> column >> place.column;
    return words && line == "line" && column == "column" ? std::optional(place) : std::nullopt;
}

} // namespace opscope
