#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// Names this process in a way that no other shares, even after its id is reused or the machine restarts.
std::string processIdentity();

/// Whether the process that had this identity is still running, on this machine.
bool isProcessAlive(std::string_view identity);

} // namespace opscope
