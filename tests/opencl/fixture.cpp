#include "tests/opencl/fixture.h"

#include "tests/conformance/outcome.h"

#include <cstring>

namespace opscope {
namespace {

class OpenClEnvironment : public testing::Environment {
    void SetUp() override {
        // Before the driver starts, which keeps a cache of its own there.
        useTemporaryCache();
        DeviceList list;
        makeOpenClBackend([] { return realApi(); })->list(list);
        if (list.devices.empty()) {
            GTEST_SKIP() << list.unavailable.at(0).reason;
        }
        expectOutcomesOn(kOpenClDevice);
    }
};

[[maybe_unused]] const testing::Environment* const kEnvironment =
    testing::AddGlobalTestEnvironment(new OpenClEnvironment);

} // namespace

const opencl::Api& realApi() {
    // Unloading the loader would pull the driver from under its threads.
    static const auto* const api = new opencl::Api(opencl::loadApi("libOpenCL.so.1"));
    return *api;
}

std::unique_ptr<Backend> backendOn(const opencl::Api& api) {
    return makeOpenClBackend([api] { return api; });
}

DeviceList listOn(const opencl::Api& api) {
    DeviceList list;
    backendOn(api)->list(list);
    return list;
}

std::unique_ptr<Accelerator> openOn(const opencl::Api& api) {
    const std::unique_ptr<Backend> backend = backendOn(api);
    DeviceList list;
    backend->list(list);
    return backend->open(list.devices.at(0));
}

cl_int answer(std::string_view bytes, std::size_t room, void* value, std::size_t* length) {
    if (length != nullptr) {
        *length = bytes.size();
    }
    if (value != nullptr && room < bytes.size()) {
        return CL_INVALID_VALUE;
    }
    if (value != nullptr) {
        std::memcpy(value, bytes.data(), bytes.size());
    }
    return CL_SUCCESS;
}

} // namespace opscope
