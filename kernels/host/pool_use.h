#pragma once

namespace opscope::host {

/// Whether parallelFor() has shared work among threads since this was last asked.
bool takePoolUse();

} // namespace opscope::host
