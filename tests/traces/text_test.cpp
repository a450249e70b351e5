#include "engine/traces/json_cursor.h"
#include "engine/traces/microseconds.h"
#include "engine/traces/traced_names.h"
#include "tests/traces/made_trace.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

TEST(Microseconds, KeepEveryNanosecond) {
    EXPECT_EQ(parseMicroseconds("1695835542514261.007"), 1'695'835'542'514'261'007);
    EXPECT_EQ(parseMicroseconds("1.695835542514261E+15"), 1'695'835'542'514'261'000);
    EXPECT_EQ(parseMicroseconds("1.7599999999"), 1760);
    EXPECT_EQ(parseMicroseconds("-25e-3"), -25);
    EXPECT_EQ(parseMicroseconds("4e-900"), 0);
    for (const char* text : {"", "inf", "1e", "1.2.3", "1e16", "1e99999", "0x10"}) {
        EXPECT_EQ(parseMicroseconds(text), std::nullopt) << text;
    }
    EXPECT_EQ(formatMicroseconds(12'005), "12.005");
}

TEST(TracedNames, AreShortenedOnlyWhereTheyAreCpp) {
    EXPECT_EQ(shortOpName(kLongKernel), "apply<4, Relu<float> >");
    for (const char* name : {"aten::mm", "Memcpy HtoD (Pageable -> Device)", "train.py(12): main", "data.map"}) {
        EXPECT_EQ(shortOpName(name), name);
    }
    EXPECT_EQ(cutName("ééé", 3), "ééé");
    EXPECT_EQ(cutName("éééé", 3), "éé…");
}

TEST(TracedNames, LoseStepNumbersAndAddresses) {
    EXPECT_EQ(stableName("ProfilerStep#12"), "ProfilerStep");
    EXPECT_EQ(stableName("<method of object at 0x7f3a>"), "<method of object>");
    EXPECT_EQ(stableName("Optimizer.step#SGD.step"), "Optimizer.step#SGD.step");
}

class ByteByByte : public ByteSource {
public:
    explicit ByteByByte(std::string_view text) : m_rest(text) {}
    std::size_t read(std::span<char> target) override {
        const std::size_t count = m_rest.copy(target.data(), 1);
        m_rest.remove_prefix(count);
        return count;
    }

private:
    std::string_view m_rest;
};

TEST(JsonCursor, ReadsValuesThatArriveInPieces) {
    JsonCursor json(ReadBuffer(std::make_unique<ByteByByte>(R"([ "a\"\ud83d\ude00é\n" , {"b": ["}"]}, -12.5e3 ])")),
                    "");
    ASSERT_TRUE(json.enter('['));
    std::vector<std::string> values;
    while (json.nextItem()) {
        json.read(values.emplace_back());
    }
    EXPECT_THAT(values, testing::ElementsAre("a\"😀é\n", "", "-12.5e3"));
    EXPECT_TRUE(json.isAtEnd());
}

} // namespace
} // namespace opscope
