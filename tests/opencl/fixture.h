#pragma once

#include "engine/devices/opencl/opencl_api.h"
#include "engine/devices/opencl/opencl_backend.h"

#include <gmock/gmock.h>

/// A function that the back end itself has no use for.
#define OPSCOPE_FIND(name) reinterpret_cast<decltype(&(name))>(realApi().loader->find(#name))

namespace opscope {

inline constexpr const char* kOpenClDevice = "opencl:0";

/// The system's functions. Tests replace some in a copy, to play drivers and devices that are not at hand.
const opencl::Api& realApi();

std::unique_ptr<Backend> backendOn(const opencl::Api& api);
DeviceList listOn(const opencl::Api& api);
/// A new instance of the first device.
std::unique_ptr<Accelerator> openOn(const opencl::Api& api);

/// Answers a clGet...Info call.
cl_int answer(std::string_view bytes, std::size_t room, void* value, std::size_t* length);

template <class Value>
std::string_view bytesOf(const Value& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Whether a call throws this very type, with these words.
template <class Thrown>
auto throwsWith(const std::string& words) {
    return testing::ThrowsMessage<Thrown>(testing::HasSubstr(words));
}

} // namespace opscope
