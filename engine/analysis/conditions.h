#pragma once

#include <string>

namespace opscope {

struct Session;

/// What a call starts from and ends with, in words.
std::string dataModeOf(const Session& session);
/// The devices and the data mode, which every plot states: "cpu, opencl:0 (on the CPU) · data resident on the device".
std::string conditionsOf(const Session& session);

/// "TensorFlow 2.19.0, JAX 0.6.2": those that ran, and Python itself for a user's own function. Empty if none did.
std::string frameworksOf(const Session& session);

} // namespace opscope
