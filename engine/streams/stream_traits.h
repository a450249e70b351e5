#pragma once

#include "engine/streams/stage_detail.h"

namespace opscope {

bool isStage(const Node& node);
bool isSink(const Node& node);
/// The stages that lie directly in the block, from the source on.
std::vector<const Node*> stagesOf(const Block& block);

/// Whether the stage asks for threads, on which the stages before it then run too.
bool asksForThreads(const Node& stage);

/// Whether anything in the node sleeps or reads files. Waiting needs no core, so it may have more threads than cores.
bool waits(const Node& node);

/// Whether a stream in the node's bodies is cached or reshuffled outside them. Each pass then depends on the passes
/// before it, so runs of the bodies have to keep their order, in this process.
bool sharesStreamState(const Node& node);
/// The same for the sinks in the bodies of a sink's stages.
bool stagesShareStreamState(const Node& sink);
/// Whether threads of the chain's last stage could complete a cache of a reshuffled stream that would otherwise stay
/// incomplete for now, and so change the order of later passes.
bool couldRaceToCache(std::span<const Node* const> chain, const Node& sink);

} // namespace opscope
