#include "engine/check/reader_attributes.h"

#include "engine/workload/source_text.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace opscope {
namespace {

constexpr std::array<std::pair<std::string_view, char>, 8> kMarkNames{{{"comma", ','},
                                                                       {"semicolon", ';'},
                                                                       {"tab", '\t'},
                                                                       {"\\t", '\t'},
                                                                       {"space", ' '},
                                                                       {"spaces", ' '},
                                                                       {"whitespace", ' '},
                                                                       {"point", '.'}}};

/// The character that the text is or names, or else 0.
char markOf(const std::string& text) {
    const auto* named = std::ranges::find(kMarkNames, text, [](const auto& entry) { return entry.first; });
    return named != kMarkNames.end() ? named->second : text.size() == 1 ? text.front() : '\0';
}

char separatorOf(const std::string& text) {
    const char mark = markOf(text);
    if (isNamePart(mark) || std::string_view("\0\r\n\".+-", 7).find(mark) != std::string_view::npos) {
        throw OperandError(fmt::format(R"('separator' must be one character that no number has, such as ",", ";", )"
                                       R"("\t" or " ", but is {})",
                                       quoteForMessage(text)));
    }
    return mark;
}

char decimalMarkOf(const std::string& text) {
    const char mark = markOf(text);
    if (mark != '.' && mark != ',') {
        throw OperandError(fmt::format(R"('decimal' must be "." or ",", but is {})", quoteForMessage(text)));
    }
    return mark;
}

const JsonList& listIn(const Attributes& attributes, std::string_view key, std::string_view example) {
    const auto* list = attributes.json(key).as<JsonList>();
    if (list == nullptr || list->empty()) {
        throw OperandError(fmt::format("'{}' must be a list with at least one entry, such as {}", key, example));
    }
    return *list;
}

ColumnChoice columnOf(const JsonValue& entry) {
    if (const auto* name = entry.as<std::string>()) {
        return *name;
    }
    const std::optional<Literal> literal = literalFromJson(entry);
    const std::int64_t position = literal && literal->as<bool>() == nullptr ? integerOf(*literal, "columns") : -1;
    if (position < 0) {
        throw OperandError(fmt::format("'columns' takes names and positions from 0, but holds {}", toJson(entry)));
    }
    return static_cast<std::size_t>(position);
}

std::vector<std::byte> missingElement(const Attributes& attributes, DType dtype) {
    const bool isNan = attributes.isWord("missing") && attributes.text("missing") == "nan";
    if (isNan && !isFloat(dtype)) {
        throw OperandError(fmt::format("'missing' is nan, which {} cannot hold", dtypeName(dtype)));
    }
    std::vector<std::byte> element;
    try {
        appendElement(element,
                      isNan ? Literal{std::numeric_limits<double>::quiet_NaN()} : attributes.literal("missing"), dtype,
                      Conversion::Exact);
    } catch (const OperandError& error) {
        throw OperandError(fmt::format("in 'missing': {}", error.what()));
    }
    return element;
}

/// A feature's keys follow the rules of a node's attributes, so it gets a row like an op's.
const OpDef& featureKeys() {
    static const OpDef keys{.name = "a feature",
                            .attributes = {{"name", AttributeType::Text, "", "", "\"x\""},
                                           {"dtype", AttributeType::Word, "", "float32", "", kDTypeNames},
                                           {"shape", AttributeType::IntegerList, "", "[]"}}};
    return keys;
}

FeatureSpec featureOf(const JsonValue& entry, const Scope& scope, const Params& params) {
    const auto* object = entry.as<JsonObject>();
    if (object == nullptr) {
        throw OperandError(fmt::format("{} is not an object with a name, a dtype and a shape", toJson(entry)));
    }
    const Attributes keys(featureKeys(), *object, scope, params);
    FeatureSpec feature{keys.text("name"), {keys.dtype().value_or(DType::Float32), {}}};
    Dim bytes{elementBytes(feature.type.dtype)};
    for (const Literal& literal : keys.has("shape") ? keys.list("shape") : std::vector<Literal>()) {
        const std::int64_t size = integerOf(literal, "shape");
        if (size < 0) {
            throw OperandError(fmt::format("'shape' holds the size {}, but sizes cannot be negative", size));
        }
        // The product throws if it overflows.
        bytes = bytes * Dim{std::max<std::int64_t>(size, 1)};
        feature.type.shape.append(Dim{size, literal.isSwept() ? Symbol::Anonymous : Symbol::None});
    }
    return feature;
}

} // namespace

CsvOptions csvOptionsOf(const Attributes& attributes) {
    CsvOptions options{.dtype = attributes.dtype().value_or(DType::Float32),
                       .skippedLines = attributes.atLeast("skip", 0, 0)};
    if (attributes.has("separator")) {
        options.separator = separatorOf(attributes.text("separator"));
    }
    if (attributes.has("decimal")) {
        options.decimalMark = decimalMarkOf(attributes.text("decimal"));
    }
    if (attributes.has("header")) {
        options.hasHeader = attributes.flag("header");
    }
    if (attributes.has("missing")) {
        options.missing = missingElement(attributes, options.dtype);
    }
    if (attributes.has("columns")) {
        for (const JsonValue& entry : listIn(attributes, "columns", R"(["temp", "rain"] or [0, 2])")) {
            options.columns.push_back(columnOf(entry));
        }
    }
    if (options.hasHeader == false && options.choosesByName()) {
        throw OperandError("'columns' holds a name, but 'header' is false; give positions from 0");
    }
    return options;
}

std::vector<FeatureSpec> featuresOf(const Attributes& attributes, const Scope& scope, const Params& params) {
    std::vector<FeatureSpec> features;
    for (const JsonValue& entry :
         listIn(attributes, "features", R"([{"name": "x", "dtype": "float32", "shape": []}])")) {
        try {
            features.push_back(featureOf(entry, scope, params));
        } catch (const OperandError& error) {
            throw OperandError(fmt::format("in entry {} of 'features': {}", features.size() + 1, error.what()));
        }
    }
    return features;
}

} // namespace opscope
