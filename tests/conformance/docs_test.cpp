// Keeps the reference pages true: docs/ops.md is written from the op table, and the examples of the format must check.

#include "engine/check/lower.h"
#include "engine/platform/files.h"
#include "engine/workload/source_text.h"
#include "engine/workload/text_pieces.h"
#include "engine/workload/workload_file.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace opscope {
namespace {

constexpr std::string_view kIntroduction = R"(# Ops

<!-- Made from the op table. To renew it, run: OPSCOPE_WRITE_DOCS=1 ./dev test -->

Each op is a node, such as `{"id": "m", "op": "mean", "inputs": ["x"], "axis": 1}`. All but sources, formulas,
control and stream ops are also functions in a formula, such as `mean(x, axis=1)`. Negative axes and indices count from
the end. [The workload format](workload-format.md) has the rules for dtypes, literals and bodies, and
[Streams](streams.md), [Readers](readers.md) and [mapspec](mapspec.md) have more on those ops.
)";

std::string_view describe(DTypeClass accepted) {
    constexpr std::array<std::string_view, 5> kNames{"", " (number)", " (float)", " (integer)", " (bool)"};
    return kNames.at(static_cast<std::size_t>(accepted));
}

void append(std::string& text, std::string_view separator, std::string_view part) {
    text.append(text.empty() ? "" : separator).append(part);
}

/// Markdown would take a star for emphasis.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        result.append(letter == '*' || letter == '|' ? "\\" : "") += letter;
    }
    return result;
}

std::string describeInputs(const OpDef& op) {
    std::string text;
    for (const InputSpec& input : op.inputs) {
        const std::string_view note = input.takes == Takes::Path ? " (a path; optional)" : describe(input.accepted);
        append(text, ", ", fmt::format("{}{}", input.name, note));
    }
    return op.isVariadic ? text + ", ..." : text;
}

std::string describeAttributes(const OpDef& op) {
    std::string text;
    for (const AttributeSpec& attribute : op.attributes) {
        std::string choices;
        for (const std::string_view choice : attribute.choices) {
            append(choices, ", ", choice);
        }
        append(text, "<br>",
               fmt::format("`{}`: {}{} {}.", attribute.name, escaped(attribute.summary),
                           attribute.type == AttributeType::Word ? " One of " + choices + "." : "",
                           attribute.isRequired() ? "Required" : fmt::format("Default: {}", attribute.fallback)));
    }
    for (const std::string_view body : op.bodies) {
        append(text, "<br>", fmt::format("`{}`: A body. Required.", body));
    }
    return text;
}

std::string formatOpsPage() {
    std::vector<std::string_view> categories;
    for (const OpDef& op : opTable()) {
        if (op.isDrawable() && std::ranges::count(categories, op.category) == 0) {
            categories.push_back(op.category);
        }
    }
    std::string page(kIntroduction);
    for (const std::string_view category : categories) {
        page += fmt::format("\n## {}\n\n| Op | Inputs | Result | Attributes |\n|---|---|---|---|\n", category);
        for (const OpDef& op : opTable()) {
            if (op.category == category) {
                page += fmt::format("| `{}` | {} | {} | {} |\n", op.name, describeInputs(op), op.summary,
                                    describeAttributes(op));
            }
        }
    }
    return page;
}

TEST(Docs, TheOpsPageMatchesTheOpTable) {
    constexpr std::string_view kPath = "docs/ops.md";
    if (std::getenv("OPSCOPE_WRITE_DOCS") != nullptr) {
        writeFileAtomically(kPath, formatOpsPage());
    }
    EXPECT_EQ(readFile(kPath), formatOpsPage()) << "To renew the page, run: OPSCOPE_WRITE_DOCS=1 ./dev test";
}

TEST(Docs, TheExamplesOfTheFormatAreSound) {
    constexpr std::string_view kFence = "```json";
    const std::string page = readFile("docs/workload-format.md");
    ASSERT_NE(page.find(kFence), std::string::npos);
    for (std::size_t at = page.find(kFence); at != std::string::npos; at = page.find(kFence, at)) {
        at += kFence.size();
        const Workload workload = parseWorkload(page.substr(at, page.find("```", at) - at));
        EXPECT_NO_THROW(lower(workload, workload.params)) << workload.name;
    }
}

/// As GitHub makes them from the headings.
std::set<std::string> anchorsOf(const std::filesystem::path& page) {
    std::set<std::string> anchors;
    const std::string text = readFile(page);
    for (const std::string_view line : splitAt(text, '\n')) {
        if (line.starts_with("##")) {
            std::string anchor;
            for (const char letter : line.substr(line.find(' ') + 1)) {
                if (isNamePart(letter) || letter == ' ' || letter == '-') {
                    anchor += letter == ' ' ? '-' : lowerCase(letter);
                }
            }
            anchors.insert(anchor);
        }
    }
    return anchors;
}

TEST(Docs, EveryLinkLeadsSomewhereAndEveryFileIsLinkedTo) {
    std::set<std::filesystem::path> unlinked;
    for (const auto& entry : std::filesystem::recursive_directory_iterator("docs")) {
        if (entry.is_regular_file()) {
            unlinked.insert(entry.path());
        }
    }
    std::vector<std::filesystem::path> pages{"README.md"};
    std::ranges::copy_if(unlinked, std::back_inserter(pages),
                         [](const auto& path) { return path.extension() == ".md"; });
    for (const std::filesystem::path& page : pages) {
        const std::string text = readFile(page);
        for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
            const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
            if (link.find(':') != std::string::npos) {
                continue;
            }
            const std::vector<std::string_view> parts = splitAt(link, '#');
            const auto target = parts[0].empty() ? page : (page.parent_path() / parts[0]).lexically_normal();
            EXPECT_TRUE(std::filesystem::exists(target) &&
                        (parts.size() == 1 || anchorsOf(target).contains(std::string(parts[1]))))
                << page << " links to " << link;
            unlinked.erase(target);
        }
    }
    EXPECT_EQ(unlinked, std::set<std::filesystem::path>());
}

} // namespace
} // namespace opscope
