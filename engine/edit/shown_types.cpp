#include "engine/edit/shown_types.h"

#include "engine/check/inspect.h"
#include "engine/edit/value_text.h"

namespace opscope {

std::string typeTextOf(const Inspection& inspection, const Outlet& outlet) {
    const auto types = inspection.types.find(nodePath(outlet.graph, outlet.name));
    const auto output = static_cast<std::size_t>(outlet.output);
    return types == inspection.types.end() || output >= types->second.size() ? "" : types->second[output];
}

std::optional<ShownTensor> tensorAt(const Inspection& inspection, const Outlet& outlet) {
    const std::string text = typeTextOf(inspection, outlet);
    const std::size_t bracket = text.find('[');
    if (bracket == std::string::npos || text.find(' ') < bracket || !text.ends_with(']')) {
        return std::nullopt;
    }
    return ShownTensor{text.substr(0, bracket), splitList(text.substr(bracket + 1, text.size() - bracket - 2))};
}

std::optional<ShownTensor> tensorRead(const Workload& workload, const Inspection& inspection,
                                      std::string_view graphPath, const Reference& reference) {
    const std::optional<Outlet> outlet = resolve(workload, graphPath, reference);
    return outlet ? tensorAt(inspection, *outlet) : std::nullopt;
}

} // namespace opscope
