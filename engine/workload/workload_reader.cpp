#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/json_access.h"
#include "engine/workload/json_document.h"
#include "engine/workload/source_text.h"
#include "engine/workload/suggest.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20U;

std::string describe(const JsonValue& value) {
    if (const auto* text = value.as<std::string>()) {
        return "the text " + quoteForMessage(*text);
    }
    if (value.as<JsonList>() != nullptr) {
        return "a list";
    }
    return value.as<JsonObject>() != nullptr ? "an object" : toJson(value);
}

bool isContainer(const JsonValue& value) {
    return value.as<JsonList>() != nullptr || value.as<JsonObject>() != nullptr;
}

/// Reads the parts of a document that belong to one node, or to the workload itself, and blames it for their faults.
class Reader {
public:
    Reader(const JsonDocument& document, std::string node, int depth)
        : m_document(document), m_node(std::move(node)), m_depth(depth) {}

    Workload readWorkload() const {
        const JsonValue& root = m_document.root();
        const auto& keys = expect<JsonObject>(root, "a workload", R"(an object with "format", "nodes" and "outputs")");
        // The format comes first, since a newer one may well have keys that this release does not know.
        if (const JsonValue* format = findKey(keys, "format")) {
            checkFormat(*format);
        }
        Workload workload;
        workload.graph.extensions =
            readExtensions(keys, {"format", "name", "notes", "params", "sweep", "nodes", "outputs"});
        require(root, "the workload", "format", std::to_string(kWorkloadFormat));
        if (const JsonValue* name = findKey(keys, "name")) {
            workload.name = expectText(*name, "'name'");
        }
        if (const JsonValue* notes = findKey(keys, "notes")) {
            workload.notes = expectText(*notes, "'notes'");
        }
        if (const JsonValue* params = findKey(keys, "params")) {
            workload.params = readParams(*params);
        }
        if (const JsonValue* sweep = findKey(keys, "sweep")) {
            workload.sweep = readSweep(*sweep);
        }
        workload.graph.nodes = readNodes(require(root, "the workload", "nodes", "[...]"), "");
        workload.graph.outputs = readNames(require(root, "the workload", "outputs", R"(["y"])"), "outputs");
        return workload;
    }

private:
    [[noreturn]] void failType(const JsonValue& value, std::string_view what, std::string_view expected) const {
        m_document.failAtValue(value, m_node, fmt::format("{} must be {}, but is {}", what, expected, describe(value)));
    }

    template <class T>
    const T& expect(const JsonValue& value, std::string_view what, std::string_view expected) const {
        const T* found = value.as<T>();
        if (found == nullptr) {
            failType(value, what, expected);
        }
        return *found;
    }

    const std::string& expectText(const JsonValue& value, std::string_view what) const {
        return expect<std::string>(value, what, "text in double quotes");
    }

    const JsonValue& require(const JsonValue& object, std::string_view owner, std::string_view key,
                             std::string_view example) const {
        const auto& keys = std::get<JsonObject>(object);
        if (const JsonValue* found = findKey(keys, key)) {
            return *found;
        }
        for (const auto& [other, value] : keys) {
            if (const std::string hint = didYouMean(other, {key}); !hint.empty() && !other.starts_with("x_")) {
                m_document.failAtKey(other, m_node, fmt::format("unknown key {}{}", quoteForMessage(other), hint));
            }
        }
        m_document.failAtValue(object, m_node, fmt::format(R"({0} has no '{1}'; add "{1}": {2})", owner, key, example));
    }

    /// The keys that start with "x_". Any other must be known.
    JsonObject readExtensions(const JsonObject& keys, const std::vector<std::string_view>& known) const {
        m_document.rejectRepeatedKeys(keys, m_node);
        JsonObject extensions;
        for (const auto& [key, value] : keys) {
            if (key.starts_with("x_")) {
                m_document.rejectRepeatedKeysWithin(value, m_node);
                extensions.emplace_back(key, value);
            } else if (std::ranges::find(known, key) == known.end()) {
                failUnknownKey(key, known);
            }
        }
        return extensions;
    }

    [[noreturn]] void failUnknownKey(const std::string& key, const std::vector<std::string_view>& known) const {
        std::string hint = didYouMean(key, known);
        if (hint.empty()) {
            hint = "; the keys here are ";
            for (const std::string_view name : known) {
                hint.append(name).append(", ");
            }
            hint += "and your own that start with 'x_'";
        }
        m_document.failAtKey(key, m_node, fmt::format("unknown key {}{}", quoteForMessage(key), hint));
    }

    void checkFormat(const JsonValue& format) const {
        const std::optional<double> number = numberIn(format);
        if (number > kWorkloadFormat) {
            m_document.failAtValue(format, m_node,
                                   fmt::format("the file has format {}, but this Opscope reads only format {}; open it "
                                               "with a newer release",
                                               toJson(format), kWorkloadFormat));
        }
        if (number != kWorkloadFormat) {
            failType(format, "'format'", fmt::format("the number {}", kWorkloadFormat));
        }
    }

    void checkParamValue(const JsonValue& value, std::string_view what) const {
        if (isContainer(value) || value.as<std::monostate>() != nullptr) {
            failType(value, what, "a number, a boolean or a word");
        }
    }

    Params readParams(const JsonValue& value) const {
        const auto& params = expect<JsonObject>(value, "'params'", R"(an object such as {"n": 1024})");
        m_document.rejectRepeatedKeys(params, m_node);
        for (const auto& [name, setting] : params) {
            checkParamValue(setting, "the parameter " + quoteForMessage(name));
        }
        return params;
    }

    Sweep readSweep(const JsonValue& value) const {
        const auto& axes = expect<JsonObject>(value, "'sweep'", R"(an object such as {"n": [1, 16, 256]})");
        m_document.rejectRepeatedKeys(axes, m_node);
        Sweep sweep;
        for (const auto& [name, list] : axes) {
            const std::string what = "the sweep of " + quoteForMessage(name);
            const auto& values = expect<JsonList>(list, what, "a list such as [1, 16, 256]");
            for (const JsonValue& entry : values) {
                checkParamValue(entry, "each value in " + what);
            }
            sweep.push_back({name, values});
        }
        return sweep;
    }

    std::vector<std::string> readNames(const JsonValue& value, std::string_view key) const {
        const std::string entry = fmt::format("each entry of '{}'", key);
        std::vector<std::string> names;
        for (const JsonValue& name : expect<JsonList>(value, quoteForMessage(key), R"(a list such as ["x"])")) {
            names.push_back(expect<std::string>(name, entry, "a name in double quotes"));
        }
        return names;
    }

    std::vector<DrawnNode> readNodes(const JsonValue& value, std::string_view graphPath) const {
        std::vector<DrawnNode> nodes;
        for (const JsonValue& node : expect<JsonList>(value, "'nodes'", "a list of nodes")) {
            expect<JsonObject>(node, "each entry of 'nodes'", R"(an object such as {"id": "y", "op": "neg", ...})");
            const std::string& id = expectText(require(node, "an entry of 'nodes'", "id", R"("some_name")"), "'id'");
            nodes.push_back(Reader(m_document, nodePath(graphPath, id), m_depth).readNode(node, id));
        }
        return nodes;
    }

    DrawnNode readNode(const JsonValue& object, const std::string& id) const {
        const auto& keys = std::get<JsonObject>(object);
        m_document.rejectRepeatedKeys(keys, m_node);
        DrawnNode node{.id = id,
                       .op = expectText(require(object, "the node", "op", R"("expr" or another op)"), "'op'")};
        for (const auto& [key, value] : keys) {
            if (key == "inputs") {
                node.inputs = readInputs(value);
            } else if (key == "label") {
                node.label = expectText(value, "'label'");
            } else if (key == "pos") {
                node.pos = readPosition(value);
            } else if (key == "body" || key == "then" || key == "else") {
                node.bodies.push_back(readBody(value, key));
            } else if (key != "id" && key != "op") {
                m_document.rejectRepeatedKeysWithin(value, m_node);
                node.attributes.emplace_back(key, value);
            }
        }
        return node;
    }

    JsonList readInputs(const JsonValue& value) const {
        const auto& inputs = expect<JsonList>(value, "'inputs'", R"(a list such as ["x", 2])");
        if (const auto wrong = std::ranges::find_if(inputs, isContainer); wrong != inputs.end()) {
            failType(*wrong, "each input", "a reference, a number or a boolean (a tensor needs a 'const' node)");
        }
        return inputs;
    }

    Position readPosition(const JsonValue& value) const {
        if (const auto* pair = value.as<JsonList>(); pair != nullptr && pair->size() == 2) {
            const std::optional<double> x = numberIn(pair->front());
            const std::optional<double> y = numberIn(pair->back());
            if (x && y) {
                return {*x, *y};
            }
        }
        m_document.failAtValue(value, m_node, "'pos' must be two numbers, [x, y]; take it out to have the node placed");
    }

    DrawnGraph readBody(const JsonValue& value, const std::string& role) const {
        const std::string what = quoteForMessage(role);
        const auto& keys = expect<JsonObject>(value, what, R"(an object with "args", "nodes" and "outputs")");
        if (m_depth == kMaxBodyDepth) {
            m_document.failAtValue(value, m_node,
                                   fmt::format("bodies are nested more than {} deep; flatten some", kMaxBodyDepth));
        }
        DrawnGraph body{.role = role, .extensions = readExtensions(keys, {"args", "nodes", "outputs"})};
        if (const JsonValue* args = findKey(keys, "args")) {
            body.args = readNames(*args, "args");
        }
        if (const JsonValue* nodes = findKey(keys, "nodes")) {
            body.nodes = Reader(m_document, m_node, m_depth + 1).readNodes(*nodes, bodyPath(m_node, role));
        }
        body.outputs = readNames(require(value, what, "outputs", R"(["z"])"), "outputs");
        return body;
    }

    const JsonDocument& m_document;
    std::string m_node;
    /// How many bodies lie around the node.
    int m_depth;
};

} // namespace

Workload parseWorkload(std::string_view text) {
    const JsonDocument document(text);
    return Reader(document, "", 0).readWorkload();
}

Workload loadWorkload(const std::filesystem::path& path) {
    Workload workload = parseWorkload(readFile(path, kMaxFileBytes));
    workload.folder = folderOfFile(path).string();
    return workload;
}

} // namespace opscope
