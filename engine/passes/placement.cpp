#include "engine/passes/passes.h"

namespace opscope {

void explainPlacement(const Program& program, SiteTable& sites, const std::string& device) {
    for (const Node& source : program.sources.nodes) {
        sites.explain(source.site, "made before the clock starts");
    }
    for (std::size_t index = 0; index < sites.size(); ++index) {
        const auto id = static_cast<SiteId>(index);
        const std::string& requested = sites[id].requestedDevice;
        if (sites[id].isReported && !requested.empty() && requested != device) {
            sites.explain(id, requested == "gpu" ? "there is no accelerator" : "there is no device " + requested);
        }
    }
}

} // namespace opscope
