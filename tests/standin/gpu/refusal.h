#pragma once

#include "tests/standin/gpu/control.h"

#include <cuda.h>

#include <optional>
#include <stdexcept>

namespace opscope::standin {

/// Ends a call of an entry point with an error.
struct Refusal : std::runtime_error {
    /// The caller has done nothing wrong: memory has run out, say.
    explicit Refusal(CUresult result) : std::runtime_error(""), code(result) {}
    Refusal(Rule broken, CUresult result, const std::string& message)
        : std::runtime_error(message), rule(broken), code(result) {}

    std::optional<Rule> rule;
    CUresult code;
};

inline void require(bool holds, Rule rule, CUresult code, const char* otherwise) {
    if (!holds) {
        throw Refusal(rule, code, otherwise);
    }
}

inline void requireArgument(bool holds, const char* otherwise) {
    require(holds, Rule::BadArgument, CUDA_ERROR_INVALID_VALUE, otherwise);
}

} // namespace opscope::standin
