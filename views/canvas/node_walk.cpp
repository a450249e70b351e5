#include "views/canvas/node_walk.h"

#include "engine/edit/paths.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_scene.h"

#include <algorithm>

namespace opscope::views {
namespace {

std::optional<std::string> firstIn(const CanvasScene& scene, const std::string& graphPath) {
    const std::vector<std::string> paths = scene.nodesIn(graphPath);
    const auto first = std::ranges::min_element(paths, {}, [&](const std::string& path) {
        return std::pair(scene.lookOf(path)->box.x(), scene.lookOf(path)->box.y());
    });
    return first == paths.end() ? std::nullopt : std::optional(*first);
}

} // namespace

std::optional<std::string> nodeTowards(const CanvasScene& scene, const std::string& from, QPoint direction) {
    const NodeLook* start = scene.lookOf(from);
    if (start == nullptr) {
        return firstIn(scene, "");
    }
    std::optional<std::string> best;
    double least = 0;
    for (const std::string& path : scene.nodesIn(graphPathOf(from))) {
        const QPointF step = scene.lookOf(path)->box.center() - start->box.center();
        const double ahead = QPointF::dotProduct(step, direction);
        const double cost = ahead + (3 * (step.manhattanLength() - ahead));
        if (ahead > 1 && (!best || cost < least)) {
            best = path;
            least = cost;
        }
    }
    return best;
}

std::optional<std::string> nodeInside(const CanvasScene& scene, const std::string& from) {
    for (const std::string& graphPath :
         {from, nodePath(from, "then"), nodePath(graphPathOf(graphPathOf(from)), "else")}) {
        if (auto first = firstIn(scene, graphPath)) {
            return first;
        }
    }
    return std::nullopt;
}

std::optional<std::string> nodeRound(const CanvasScene& scene, const std::string& from) {
    for (std::string path = graphPathOf(from); !path.empty(); path = graphPathOf(path)) {
        if (scene.lookOf(path) != nullptr) {
            return path;
        }
    }
    return std::nullopt;
}

} // namespace opscope::views
