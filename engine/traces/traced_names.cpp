#include "engine/traces/traced_names.h"

#include "engine/workload/source_text.h"
#include "engine/workload/utf8.h"

#include <algorithm>

namespace opscope {
namespace {

bool containsAny(std::string_view name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

std::string_view withoutParameters(std::string_view name) {
    if (!name.ends_with(')')) {
        return name;
    }
    int depth = 0;
    for (std::size_t index = name.size() - 1; index > 0; --index) {
        depth += (name[index] == ')' ? 1 : 0) - (name[index] == '(' ? 1 : 0);
        if (depth == 0) {
            return name.substr(0, index);
        }
    }
    return name;
}

std::string withoutNamespaces(std::string_view name) {
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    std::string text;
    while (!name.empty()) {
        if (name.starts_with(kAnonymous)) {
            name.remove_prefix(kAnonymous.size());
        } else if (name.starts_with("::") && !text.empty() && isNamePart(text.back())) {
            while (!text.empty() && isNamePart(text.back())) {
                text.pop_back();
            }
            name.remove_prefix(2);
        } else {
            text += name.front();
            name.remove_prefix(1);
        }
    }
    return text;
}

} // namespace

std::string_view kindOfApiCall(std::string_view name) {
    if (containsAny(name, {"LaunchKernel", "LaunchCooperativeKernel", "GraphLaunch"})) {
        return "launch";
    }
    if (containsAny(name, {"Synchronize"})) {
        return "sync";
    }
    return containsAny(name, {"Malloc", "Alloc", "Free"}) ? "allocation" : kApiCallKind;
}

std::string stableName(std::string_view name) {
    constexpr std::string_view kAddress = " at 0x";
    std::string text;
    while (!name.empty()) {
        std::size_t next = 1;
        if (name.starts_with(kAddress)) {
            next = name.find_first_not_of("0123456789abcdefABCDEF", kAddress.size());
        } else if (name.size() > 1 && name[0] == '#' && isDigit(name[1]) && !text.empty()) {
            next = name.find_first_not_of("0123456789", 1);
        } else {
            text += name.front();
        }
        name.remove_prefix(std::min(next, name.size()));
    }
    return text;
}

std::string cutName(std::string_view name, std::size_t most) {
    std::size_t end = 0;
    std::size_t lastStart = 0;
    for (std::size_t count = 0; count < most && end < name.size(); ++count) {
        lastStart = end;
        end += std::max<std::size_t>(characterLength(name.substr(end)), 1);
    }
    return end == name.size() ? std::string(name) : std::string(name.substr(0, lastStart)) + "…";
}

std::string shortOpName(std::string_view name, std::size_t most) {
    constexpr std::string_view kVoid = "void ";
    const bool returnsVoid = name.starts_with(kVoid);
    if (!returnsVoid && !(name.ends_with(')') && containsAny(name, {"::"}))) {
        return cutName(name, most);
    }
    return cutName(withoutNamespaces(withoutParameters(name.substr(returnsVoid ? kVoid.size() : 0))), most);
}

} // namespace opscope
