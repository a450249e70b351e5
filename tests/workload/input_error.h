#pragma once

#include "engine/errors.h"

#include <string>

namespace opscope {

/// The message of the InputError that `action` throws.
template <class Action>
std::string inputErrorOf(const Action& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(no error)";
}

/// Bad text, with the start of the message for it and a part of the rest.
struct Rejection {
    std::string text;
    std::string start;
    std::string mention;
};

inline std::string repeated(const std::string& text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) {
        result += text;
    }
    return result;
}

} // namespace opscope
