#pragma once

#include <QString>

#include <string_view>

namespace opscope::views {

/// A kind of part of a call's time, such as "graph_building", in words.
QString kindTitle(std::string_view kind);
/// Its definition, or nothing for an unknown kind.
QString kindMeaning(std::string_view kind);

} // namespace opscope::views
