#pragma once

#include "engine/devices/accelerator.h"

namespace opscope {

namespace opencl {
struct Api;
}

/// The devices of the system's ICD loader, which is opened when they are first listed.
std::unique_ptr<Backend> makeOpenClBackend();
/// The devices of other functions, as tests need. `load` may throw Unavailable.
std::unique_ptr<Backend> makeOpenClBackend(std::function<opencl::Api()> load);

} // namespace opscope
