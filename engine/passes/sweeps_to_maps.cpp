#include "engine/passes/passes.h"

namespace opscope {

Graph sweepsToMaps(const Graph& graph, SiteTable&) {
    return graph;
}

} // namespace opscope
