#include "engine/workload/params.h"
#include "engine/workload/suggest.h"
#include "tests/workload/input_error.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::HasSubstr;

Workload withSweep(std::string_view sweep) {
    Workload workload;
    workload.params = std::get<JsonObject>(parseJson(R"({"rows": 4, "scale": 0.5, "kind": "float32", "on": true})"));
    const JsonValue axes = parseJson(sweep);
    for (const auto& [name, values] : std::get<JsonObject>(axes)) {
        workload.sweep.push_back({name, std::get<JsonList>(values)});
    }
    return workload;
}

std::string valueOf(std::string_view name, std::string_view text) {
    return toJson(parseParamValue(withSweep("{}").params, name, text));
}

TEST(Params, ASettingKeepsTheType) {
    EXPECT_EQ(valueOf("rows", "1e3"), "1000");
    EXPECT_EQ(valueOf("rows", " -1_024 "), "-1024");
    EXPECT_EQ(valueOf("rows", "9007199254740993"), "9007199254740993");
    EXPECT_EQ(valueOf("rows", "-9223372036854775808"), "-9223372036854775808");
    EXPECT_EQ(valueOf("rows", "18446744073709551615"), "18446744073709551615");
    EXPECT_EQ(valueOf("scale", "2"), "2.0");
    EXPECT_EQ(valueOf("scale", "-.25"), "-0.25");
    EXPECT_EQ(valueOf("on", "false"), "false");
    EXPECT_EQ(valueOf("kind", "cuda:0"), "\"cuda:0\"");
    EXPECT_EQ(valueOf("kind", "3"), "\"3\"");
}

TEST(Params, RefusesAWrongSettingAndKeepsTheWorkload) {
    const std::vector<std::pair<std::string, std::string>> rejections{
        {"rows=2.5", "write its value as 4.0"},
        {"rows=1e30", "64 bits"},
        {"rows=many", "not 'many'"},
        {"rows=true", "an integer"},
        {"rows=4,8", "not '4,8'"},
        {"scale=1e999", "a number"},
        {"scale=0,5", "a number"},
        {"on=1", "true or false"},
        {"kind=", "not an empty value"},
        {"rows", "NAME=VALUE"},
        {"rwos=1", "did you mean 'rows'?"},
        {"depth=1", "has rows, scale, kind, on"},
    };
    const Workload before = withSweep(R"({"rows": [1]})");
    for (const auto& rejection : rejections) {
        Workload workload = before;
        EXPECT_THAT(inputErrorOf([&] { applySetting(workload, rejection.first); }), HasSubstr(rejection.second));
        EXPECT_EQ(workload, before);
    }
}

TEST(Params, ASettingLeavesTheSweep) {
    Workload workload = withSweep(R"({"rows": [1, 2], "scale": [1.5]})");
    applySetting(workload, "rows = 7");
    EXPECT_EQ(toJson(workload.params), R"({"rows": 7, "scale": 0.5, "kind": "float32", "on": true})");
    EXPECT_EQ(workload.sweep, (Sweep{{"scale", {1.5}}}));
}

TEST(Sweep, ReadsAnAxis) {
    const Params params = withSweep("{}").params;
    EXPECT_EQ(parseSweepAxis(params, "scale=1, 2.5,1e3"), (SweepAxis{"scale", {1.0, 2.5, 1000.0}}));
    EXPECT_THAT(inputErrorOf([&] { parseSweepAxis(params, "rows=1,,2"); }), HasSubstr("empty value"));
    EXPECT_THAT(inputErrorOf([&] { parseSweepAxis(params, "rows="); }), HasSubstr("empty value"));
}

TEST(Sweep, VisitsEachCombinationOnceInTheParametersTypes) {
    std::string visited;
    for (const Params& point : expandSweep(withSweep(R"({"scale": [1, 2.5], "rows": [1e1, 3, 10]})"))) {
        ASSERT_EQ(point.size(), 4U);
        visited += toJson(JsonList{point[1].second, point[0].second});
    }
    EXPECT_EQ(visited, "[1.0, 10][1.0, 3][2.5, 10][2.5, 3]");
    EXPECT_THAT(expandSweep(withSweep("{}")), testing::ElementsAre(withSweep("{}").params));
}

TEST(Sweep, RefusesAWrongAxis) {
    const auto errorOf = [](const Workload& workload) { return inputErrorOf([&] { expandSweep(workload); }); };
    EXPECT_THAT(errorOf(withSweep(R"({"row": [1]})")), HasSubstr("did you mean 'rows'?"));
    EXPECT_THAT(errorOf(withSweep(R"({"rows": []})")), HasSubstr("no values"));
    EXPECT_THAT(errorOf(withSweep(R"({"rows": [1, 2.5]})")), HasSubstr("not the 2.5 in its sweep"));
    EXPECT_THAT(errorOf(withSweep(R"({"kind": [1]})")), HasSubstr("takes a word"));

    Workload workload = withSweep(R"({"rows": [1]})");
    workload.sweep.push_back(workload.sweep.front());
    EXPECT_THAT(errorOf(workload), HasSubstr("swept twice"));

    workload.sweep[1].param = "scale";
    for (std::int64_t value = 2; value <= 400; ++value) {
        workload.sweep[0].values.emplace_back(value);
        workload.sweep[1].values.emplace_back(value);
    }
    EXPECT_THAT(errorOf(workload), HasSubstr("more than 100000 points"));
}

TEST(Suggest, OffersOnlyCloseNames) {
    const std::vector<std::string_view> names{"x", "row", "mean", "max", "maximum", "float32", "transpose"};
    const std::vector<std::pair<std::string, std::string>> near{{"rwo", "row"},         {"MEAN", "mean"},
                                                                {"maximun", "maximum"}, {"float", "float32"},
                                                                {"trans", "transpose"}, {"X", "x"}};
    for (const auto& [typed, meant] : near) {
        EXPECT_EQ(didYouMean(typed, names), "; did you mean '" + meant + "'?");
    }
    for (const char* far : {"", "y", "sum", "weights"}) {
        EXPECT_EQ(didYouMean(far, names), "");
    }
}

} // namespace
} // namespace opscope
