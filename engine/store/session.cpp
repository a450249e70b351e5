#include "engine/store/session.h"

#include "engine/errors.h"

#include <algorithm>
#include <array>
#include <span>

namespace opscope {
namespace {

constexpr std::array<std::string_view, 3> kSessionStatusNames{"running", "finished", "interrupted"};
constexpr std::array<std::string_view, 2> kOriginNames{"measured", "trace"};
constexpr std::array<std::string_view, 5> kPointStatusNames{"ok", "skipped", "timeout", "failed", "mismatch"};

template <class Status>
Status parseStatus(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw InputError("'" + std::string(name) + "' is not a status that Opscope writes");
    }
    return static_cast<Status>(found - names.begin());
}

} // namespace

std::string_view statusName(SessionStatus status) {
    return kSessionStatusNames.at(static_cast<std::size_t>(status));
}

std::string_view statusName(PointStatus status) {
    return kPointStatusNames.at(static_cast<std::size_t>(status));
}

std::string_view originName(SessionOrigin origin) {
    return kOriginNames.at(static_cast<std::size_t>(origin));
}

SessionOrigin parseSessionOrigin(std::string_view name) {
    return parseStatus<SessionOrigin>(kOriginNames, name);
}

SessionStatus parseSessionStatus(std::string_view name) {
    return parseStatus<SessionStatus>(kSessionStatusNames, name);
}

PointStatus parsePointStatus(std::string_view name) {
    return parseStatus<PointStatus>(kPointStatusNames, name);
}

} // namespace opscope
