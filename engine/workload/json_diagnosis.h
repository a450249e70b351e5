#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace opscope {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

/// What may follow the last good token.
enum class JsonExpectation : std::uint8_t {
    Root,
    FirstItem,
    CommaThenItem,
    FirstKey,
    CommaThenKey,
    ColonThenValue,
    End,
};

/// Where a parser was when it gave up.
struct JsonParserState {
    std::string_view text;
    JsonExpectation expected = JsonExpectation::Root;
    std::size_t lastTokenEnd = 0;
    std::size_t bytesRead = 0;
    /// The offset of the innermost bracket that is still open.
    std::size_t openBracket = 0;
};

struct JsonFault {
    std::size_t offset = 0;
    std::string problem;
};

/// Names the slip that a person most likely made, and its mend.
JsonFault diagnoseJson(const JsonParserState& state);

} // namespace opscope
