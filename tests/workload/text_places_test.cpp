#include "engine/workload/text_places.h"

#include "engine/errors.h"
#include "engine/workload/workload_file.h"

#include <gtest/gtest.h>

namespace opscope {
namespace {

std::string shown(std::optional<TextPosition> place) {
    return place ? std::to_string(place->line) + ":" + std::to_string(place->column) : "nowhere";
}

TEST(TextPlaces, TellNodesOfOneIdApartByTheirPaths) {
    constexpr std::string_view kText = R"({"nodes": [{"id": "z"}, 3, {"id": "c",
 "then": {"nodes": [{"id": "z"}]},
 "else": {"nodes": [  {"id": "z"}]}}]})";
    EXPECT_EQ(shown(placeOfNode(kText, "z")), "1:12");
    EXPECT_EQ(shown(placeOfNode(kText, "c/then/z")), "2:21");
    EXPECT_EQ(shown(placeOfNode(kText, "c/else/z")), "3:23");
    EXPECT_EQ(shown(placeOfNode(kText, "c/z")), "nowhere");
}

TEST(TextPlaces, FindWhereTheReaderGaveUp) {
    EXPECT_EQ(shown(placeOfError(InputError("line up"))), "nowhere");
    try {
        parseWorkload("{\"format\": 1,\n  \"nodes\": 3}");
        FAIL();
    } catch (const InputError& error) {
        EXPECT_EQ(shown(placeOfError(error)), "2:12");
    }
}

} // namespace
} // namespace opscope
