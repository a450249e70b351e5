#include "engine/platform/files.h"
#include "engine/workload/workload_file.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>

#include <limits>

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kTidy = R"({
  "format": 1,
  "name": "Grüße 😀",
  "notes": "two\nlines",
  "params": {"n": 2, "scale": 2.0, "kind": "float32", "flag": true},
  "sweep": {"n": [1, 16]},
  "x_mine": {"b": [null], "a": 1},
  "nodes": [
    {"id": "x", "op": "uniform", "shape": ["n", 4], "seed": 18446744073709551615, "label": "rows", "pos": [10, -2.5]},
    {"id": "y", "op": "map", "inputs": ["x", null, 2.0, false], "x_note": 1, "body": {
      "x_folded": true,
      "args": ["row"],
      "nodes": [
        {"id": "z", "op": "no such op", "txet": "row +"}
      ],
      "outputs": ["z"]
    }}
  ],
  "outputs": ["y.0"]
}
)";

std::string withNode(const std::string& node) {
    return "{\"format\": 1, \"outputs\": [], \"nodes\": [\n" + node + "]}";
}

std::string withNestedBodies(int depth) {
    return withNode(repeated(R"({"id": "c", "op": "call", "body": {"outputs": [], "nodes": [)", depth) +
                    repeated("]}}", depth));
}

TEST(Json, KeepsIntegersAndFloatsApart) {
    EXPECT_EQ(parseJson("[2, 2.0, 2e0, -9223372036854775808, 9223372036854775808]"),
              JsonValue(JsonList{std::int64_t{2}, 2.0, 2.0, std::numeric_limits<std::int64_t>::min(),
                                 std::uint64_t{1} << 63U}));
    EXPECT_EQ(toJson(JsonList{std::int64_t{2}, 2.0, 1e9, 0.1, -0.0, 1e300}),
              "[2, 2.0, 1000000000.0, 0.1, -0.0, 1e+300]");
}

TEST(Json, WritesWhatItCannotHoldAsValidText) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    EXPECT_EQ(toJson(JsonList{kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()}),
              R"(["inf", "-inf", "nan"])");
    EXPECT_EQ(toJson(std::string("a\xFF\x01\"\\")), R"("a\ufffd\u0001\"\\")");
}

TEST(Json, EditsObjectsInPlace) {
    JsonObject object{{"a", true}, {"b", true}};
    setKey(object, "a", false);
    setKey(object, "c", 1.5);
    eraseKey(object, object[1].first);
    EXPECT_EQ(toJson(object), R"({"a": false, "c": 1.5})");
    EXPECT_EQ(findKey(object, "b"), nullptr);
}

TEST(Json, NamesThePlaceAndTheMendOfASlip) {
    const std::vector<Rejection> rejections{
        {"", "line 1, column 1", "nothing to read"},
        {"PK\x03\x04", "line 1, column 1", "not JSON"},
        {"{\r\n \"a\": [1, 2,]}", "line 2, column 12", "no comma before ']'"},
        {R"({"a": 1,})", "line 1, column 8", "no comma before '}'"},
        {"{\"a\": 1\n \"b\": 2}", "line 2, column 2", "comma missing"},
        {"{\"a\": 1, // why\n}", "line 1, column 10", "no comments"},
        {"{'a': 1}", "line 1, column 2", "double quotes"},
        {"{a: 1}", "line 1, column 2", "key in double quotes"},
        {R"({"a" 1})", "line 1, column 6", "expected ':'"},
        {R"({"a": })", "line 1, column 7", "expected a value"},
        {R"({"é": True})", "line 1, column 7", "true, false and null"},
        {R"({"a": float32})", "line 1, column 7", "'float32' needs double quotes"},
        {R"({"a": 2*n})", "line 1, column 8", "expression goes in double quotes"},
        {"[NaN]", "line 1, column 2", "JSON has no 'NaN'"},
        {"[.5]", "line 1, column 2", "'.5' is not a number"},
        {"[1e999]", "line 1, column 2", "below 1e308"},
        {"[-01]", "line 1, column 2", "leading zeros"},
        {"{\"a\": [1,\n2}", "line 2, column 2", "the '[' at line 1, column 7 is still open"},
        {R"({"a": [1, {})", "line 1, column 13", "ends before the '[' at line 1, column 7 is closed"},
        {"{\"a\": \"b\n, \"c\": 1}", "line 1, column 7", "no closing quote"},
        {R"(["C:\data"])", "line 1, column 5", "write a backslash as"},
        {"[\"a\tb\"]", "line 1, column 4", "\\u0009"},
        {"[\"caf\xE9\"]", "line 1, column 6", "not UTF-8"},
        {"{}}", "line 1, column 3", "after the end"},
        {std::string("{}\0x", 4), "line 1, column 3", "after the end"},
        {R"([{"a": 1, "a": 2}])", "line 1, column 11", "'a' appears twice"},
        {repeated("[", 100'000), "line 1, column 201", "nested more than 200"},
    };
    for (const Rejection& bad : rejections) {
        EXPECT_THAT(inputErrorOf([&] { parseJson(bad.text); }),
                    AllOf(StartsWith(bad.start + ":"), HasSubstr(bad.mention)));
    }
}

TEST(WorkloadFile, ReadsEveryPart) {
    const Workload workload = parseWorkload(kTidy);
    EXPECT_EQ(workload.notes, "two\nlines");
    EXPECT_EQ(*findKey(workload.params, "scale"), JsonValue(2.0));
    EXPECT_EQ(workload.sweep, (Sweep{{"n", {std::int64_t{1}, std::int64_t{16}}}}));
    EXPECT_EQ(workload.graph.nodes.at(0).pos, (Position{10, -2.5}));
    const DrawnNode& map = workload.graph.nodes.at(1);
    EXPECT_EQ(map.inputs, (JsonList{"x", JsonValue(), 2.0, false}));
    EXPECT_EQ(map.bodies.at(0).role, "body");
    EXPECT_EQ(map.bodies.at(0).nodes.at(0).attributes, (JsonObject{{"txet", "row +"}}));
}

TEST(WorkloadFile, SavesTidyTextUnchanged) {
    EXPECT_EQ(formatWorkload(parseWorkload(kTidy)), kTidy);
}

TEST(WorkloadFile, ReadsWhatWindowsToolsWrite) {
    const std::u16string text = u"{\"format\": 1,\r\n\"name\": \"é€😀\", \"nodes\": [], \"outputs\": []}\r\n";
    std::string little;
    std::string big;
    for (const char16_t unit : text) {
        little += {static_cast<char>(unit), static_cast<char>(unit >> 8U)};
        big += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
    }
    for (const std::string& bytes : {little, big, "\xFF\xFE" + little, "\xFE\xFF" + big}) {
        EXPECT_EQ(parseWorkload(bytes).name, "é€😀");
    }
    EXPECT_EQ(parseWorkload("\xEF\xBB\xBF" + std::string(kTidy)), parseWorkload(kTidy));
}

TEST(WorkloadFile, NamesTheNodeAndThePlaceOfAWrongStructure) {
    const std::vector<Rejection> rejections{
        {"[]", "line 1, column 1", "must be an object"},
        {R"({"nodes": [], "outputs": []})", "line 1, column 1", R"(add "format": 1)"},
        {R"({"novelty": 1, "format": 2})", "line 1, column 26", "newer release"},
        {R"({"format": "1"})", "line 1, column 12", "the number 1, but is the text '1'"},
        {R"({"format": 1, "ouputs": []})", "line 1, column 15", "did you mean 'outputs'?"},
        {R"({"format": 1, "author": ""})", "line 1, column 15", "start with 'x_'"},
        {R"({"format": 1, "nodes": []})", "line 1, column 1", "no 'outputs'"},
        {R"({"format": 1, "nodes": [], "outputs": [3]})", "line 1, column 40", "a name in double quotes"},
        {R"({"format": 1, "params": {"n": [1]}})", "line 1, column 31", "the parameter 'n' must be"},
        {R"({"format": 1, "params": {"n": 1, "n": 2}})", "line 1, column 34", "twice"},
        {R"({"format": 1, "sweep": {"n": 4}})", "line 1, column 30", "must be a list"},
        {withNode("7"), "line 2, column 1", "must be an object"},
        {withNode(R"({"op": "neg"})"), "line 2, column 1", "no 'id'"},
        {withNode(R"({"op": "neg", "ID": "a"})"), "line 2, column 15", "did you mean 'id'?"},
        {withNode(R"({"id": "a"})"), "node 'a': line 2, column 1", "no 'op'"},
        {withNode(R"({"id": "a", "op": "", "op": ""})"), "node 'a': line 2, column 23", "twice"},
        {withNode(R"({"id": "a", "op": "", "inputs": "x"})"), "node 'a': line 2, column 33", "must be a list"},
        {withNode(R"({"id": "a", "op": "", "inputs": [1, [2]]})"), "node 'a': line 2, column 37", "'const' node"},
        {withNode(R"({"id": "a", "op": "", "pos": [1]})"), "node 'a': line 2, column 30", "[x, y]"},
        {withNode(R"({"id": "a", "op": "", "body": {"arg": []}})"), "node 'a': line 2, column 32", "mean 'args'?"},
        {withNode(R"({"id": "a", "op": "", "body": {}})"), "node 'a': line 2, column 31", "no 'outputs'"},
        {withNode(R"({"id": "c", "op": "", "else": {"nodes": [{"id": "z", "op": 1}]}})"),
         "node 'c/else/z': line 2, column 60", "'op' must be text"},
    };
    for (const Rejection& bad : rejections) {
        EXPECT_THAT(inputErrorOf([&] { parseWorkload(bad.text); }),
                    AllOf(StartsWith(bad.start + ":"), HasSubstr(bad.mention)));
    }
}

TEST(WorkloadFile, LimitsTheNestingOfBodies) {
    EXPECT_NO_THROW(parseWorkload(withNestedBodies(kMaxBodyDepth)));
    EXPECT_THAT(inputErrorOf([] { parseWorkload(withNestedBodies(kMaxBodyDepth + 1)); }), HasSubstr("more than 32"));
}

TEST(WorkloadFile, DoesNotReplaceAFileWithOneThatCannotBeOpened) {
    const TemporaryFolder folder;
    const auto path = folder.path() / "w.json";
    const Workload good = parseWorkload(kTidy);
    saveWorkload(good, path);
    Workload bad = good;
    bad.params.emplace_back("n", 1.0);
    EXPECT_THAT(inputErrorOf([&] { saveWorkload(bad, path); }), HasSubstr("'n' appears twice"));
    EXPECT_EQ(formatWorkload(loadWorkload(path)), formatWorkload(good));
}

TEST(Names, TakesReferencesApart) {
    EXPECT_EQ(parseReference("_y2"), (Reference{"_y2", 0}));
    EXPECT_EQ(parseReference("y.12"), (Reference{"y", 12}));
    for (const char* bad : {"", "2y", "y.", ".1", "y.-1", "y.1.0", "y.x", "y ", "not", "y.99999999999", "é"}) {
        EXPECT_EQ(parseReference(bad), std::nullopt) << bad;
    }
}

TEST(Names, BuildsPaths) {
    EXPECT_EQ(nodePath("", "x"), "x");
    EXPECT_EQ(nodePath(bodyPath("y", "body"), "z"), "y/z");
    EXPECT_EQ(nodePath(bodyPath("y/c", "then"), "z"), "y/c/then/z");
}

} // namespace
} // namespace opscope
