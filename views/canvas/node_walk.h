#pragma once

#include <QPoint>

#include <optional>
#include <string>

// How the keyboard gets from node to node. An empty path stands for the canvas as a whole.

namespace opscope::views {

class CanvasScene;

/// The nearest of the same graph in that direction.
std::optional<std::string> nodeTowards(const CanvasScene& scene, const std::string& from, QPoint direction);
/// The first of its body; from `then`, the first of `else`.
std::optional<std::string> nodeInside(const CanvasScene& scene, const std::string& from);
/// Its container.
std::optional<std::string> nodeRound(const CanvasScene& scene, const std::string& from);

} // namespace opscope::views
