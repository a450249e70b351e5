#include "engine/workload/text_pieces.h"

#include "engine/workload/source_text.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

using testing::ElementsAre;

TEST(TextPieces, SplittingKeepsEmptyPieces) {
    EXPECT_THAT(splitAt("", ','), ElementsAre(""));
    EXPECT_THAT(splitAt(",a,, b,", ','), ElementsAre("", "a", "", " b", ""));
}

TEST(TextPieces, NothingThatDrivesATerminalIsLeft) {
    EXPECT_EQ(withoutControls("a\x1B[2J\x7F\u009B1m\n", "?"), "a?[2J??1m?");
    EXPECT_EQ(withoutControls("µ\u00A0Ā\n\t", "", "\n"), "µ\u00A0Ā\n");
    EXPECT_EQ(quoteForMessage("µ\u009B"), R"('µ\xC2\x9B')");
}

} // namespace
} // namespace opscope
