#include "engine/platform/files.h"
#include "engine/platform/shared_library.h"
#include "tests/opencl/fixture.h"

#include <array>
#include <chrono>
#include <fstream>

namespace opscope {
namespace {

using testing::ElementsAre;
using Ints = std::array<std::int32_t, 4>;

std::shared_ptr<const DeviceSource> addSource() {
    return std::make_shared<DeviceSource>("add", R"(
        __kernel void add(__global char* x, long offset, long count, long term) {
            if (get_global_id(0) < count) ((__global int*)(x + offset))[get_global_id(0)] += term;
        })");
}

void add(Accelerator& device, const void* values, std::int64_t count, std::int64_t term, std::int32_t tag = 0) {
    device.launch({tag}, device.function(addSource()), 1, 32, std::array{values}, std::array{count, term});
}

std::int32_t* uploaded(Accelerator& device, const Ints& values) {
    void* memory = device.allocate(sizeof values, false);
    device.upload({}, memory, values.data(), sizeof values);
    return static_cast<std::int32_t*>(memory);
}

Ints downloaded(Accelerator& device, const void* memory) {
    Ints values{};
    device.download({}, values.data(), memory, sizeof values);
    device.synchronize();
    return values;
}

std::int64_t nowNs() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

TEST(Device, OffsetsAddressesInLaunchesAndCopies) {
    Accelerator& device = openAccelerator(kOpenClDevice);
    std::int32_t* values = uploaded(device, {1, 2, 3, 4});
    add(device, values + 1, 2, 10);
    device.copy({}, values + 3, values + 1, sizeof *values);
    EXPECT_THAT(downloaded(device, values), ElementsAre(1, 12, 13, 12));
}

TEST(Device, TakesAddressesThatHoldNothing) {
    Accelerator& device = openAccelerator(kOpenClDevice);
    std::int32_t* values = uploaded(device, {1, 2, 3, 4});
    void* empty = device.allocate(0, false);
    ASSERT_NE(empty, nullptr);
    for (const void* address : std::array<const void*, 3>{empty, values + 4, nullptr}) {
        add(device, address, 0, 1);
    }
    EXPECT_THAT(downloaded(device, values), ElementsAre(1, 2, 3, 4));
}

TEST(Device, RefusesAddressesOutsideItsBuffers) {
    Accelerator& device = openAccelerator(kOpenClDevice);
    std::int32_t* values = uploaded(device, {});
    const Ints onHost{};
    EXPECT_THAT([&] { downloaded(device, values + 1); }, throwsWith<RunError>("in no buffer of opencl:0"));
    EXPECT_THAT([&] { add(device, onHost.data(), 4, 1); }, throwsWith<RunError>("in no buffer"));
    device.release(values);
    EXPECT_THAT([&] { add(device, values, 4, 1); }, throwsWith<RunError>("in no buffer"));
}

TEST(Device, UploadsWithoutWaitingForTheQueue) {
    // The write is held back until the test lets it go, so a device that waited for it would never return.
    static cl_event s_gate = nullptr;
    opencl::Api api = realApi();
    api.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                                  std::size_t bytes, const void* data, cl_uint, const cl_event*, cl_event* event) {
        cl_context context = nullptr;
        OPSCOPE_FIND(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context),
                                            nullptr);
        s_gate = OPSCOPE_FIND(clCreateUserEvent)(context, nullptr);
        return blocks == CL_TRUE
                   ? CL_INVALID_VALUE
                   : realApi().clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, data, 1, &s_gate, event);
    };
    const std::unique_ptr<Accelerator> device = openOn(api);
    Ints onHost{1, 2, 3, 4};
    const void* values = uploaded(*device, onHost);
    onHost.fill(0);
    OPSCOPE_FIND(clSetUserEventStatus)(s_gate, CL_COMPLETE);
    EXPECT_THAT(downloaded(*device, values), ElementsAre(1, 2, 3, 4));
    realApi().clReleaseEvent(s_gate);
}

TEST(Device, TimesWorkOnTheHostsClockOnlyWhileTracing) {
    Accelerator& device = openAccelerator(kOpenClDevice);
    std::int32_t* values = uploaded(device, {});
    add(device, values, 4, 1, 6);
    device.startTrace();
    std::int64_t lastNs = nowNs();
    add(device, values, 4, 1, 7);
    device.copy({8}, values, values + 1, sizeof *values);
    const DeviceTrace trace = device.finishTrace();
    const std::int64_t endNs = nowNs();

    EXPECT_EQ(trace.method, "opencl_events");
    EXPECT_THAT(trace.spans, ElementsAre(testing::Field(&DeviceSpan::tag, 7), testing::Field(&DeviceSpan::tag, 8)));
    for (const DeviceSpan& span : trace.spans) {
        EXPECT_LE(lastNs, span.startNs);
        EXPECT_LE(span.startNs, span.endNs);
        lastNs = span.startNs;
    }
    EXPECT_LE(lastNs, endNs);
    EXPECT_THAT(downloaded(device, values), ElementsAre(2, 2, 2, 2));
}

TEST(Device, QuotesTheCompiler) {
    const auto source = std::make_shared<DeviceSource>("wrong", "__kernel void wrong() { undeclaredName = 1; }");
    EXPECT_THAT([&] { openAccelerator(kOpenClDevice).function(source); }, throwsWith<RunError>("undeclaredName"));
}

TEST(Device, KeepsBinariesForADriverWithoutACacheAndChecksThem) {
    opencl::Api api = realApi();
    api.clGetPlatformInfo = [](cl_platform_id, cl_platform_info, std::size_t room, void* value, std::size_t* length) {
        return answer("Acme", room, value, length);
    };
    const auto countsOfARun = [&] {
        const std::unique_ptr<Accelerator> device = openOn(api);
        const void* values = uploaded(*device, {1, 2, 3, 4});
        add(*device, values, 4, 1);
        add(*device, values, 4, 1);
        EXPECT_THAT(downloaded(*device, values), ElementsAre(3, 4, 5, 6));
        return device->compileCounts();
    };
    EXPECT_THAT(countsOfARun(), testing::FieldsAre(1, 0));
    EXPECT_THAT(countsOfARun(), testing::FieldsAre(0, 1));
    for (const auto& entry : std::filesystem::directory_iterator(userCacheFolder() / "kernels")) {
        if (entry.path().extension() == ".clbin") {
            std::fstream(entry.path(), std::ios::in | std::ios::out).seekp(100) << "damage";
        }
    }
    EXPECT_THAT(countsOfARun(), testing::FieldsAre(1, 0));
}

TEST(Memory, IsRefusedPastTheDevicesAndFoundAgainAfterARelease) {
    static constexpr cl_ulong kMemoryBytes = 1U << 20U;
    opencl::Api api = realApi();
    api.clGetDeviceInfo = [](cl_device_id id, cl_device_info name, std::size_t room, void* value, std::size_t* length) {
        return name == CL_DEVICE_GLOBAL_MEM_SIZE ? answer(bytesOf(kMemoryBytes), room, value, length)
                                                 : realApi().clGetDeviceInfo(id, name, room, value, length);
    };
    const std::unique_ptr<Accelerator> device = openOn(api);
    EXPECT_EQ(device->allocate(std::numeric_limits<std::size_t>::max(), false), nullptr);
    void* eighth = device->allocate(kMemoryBytes / 8, false);
    EXPECT_EQ(device->allocate(kMemoryBytes, false), nullptr);
    device->release(eighth);
    EXPECT_NE(device->allocate(kMemoryBytes, false), nullptr);
}

TEST(Memory, IsRefusedWhenTheDriverHasNone) {
    opencl::Api api = realApi();
    api.clCreateBuffer = [](cl_context, cl_mem_flags, std::size_t, void*, cl_int* code) {
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return cl_mem{};
    };
    EXPECT_EQ(openOn(api)->allocate(16, false), nullptr);
}

TEST(Memory, RunsOutLateAtTheFirstUse) {
    opencl::Api api = realApi();
    api.clEnqueueWriteBuffer = [](auto...) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; };
    EXPECT_THAT([&] { uploaded(*openOn(api), {}); }, throwsWith<Unavailable>("opencl:0 has no memory left"));
}

TEST(Memory, RunsOutLaterStillInTheQueue) {
    opencl::Api api = realApi();
    api.clGetEventInfo = [](cl_event, cl_event_info, std::size_t room, void* value, std::size_t* length) {
        return answer(bytesOf(cl_int{CL_MEM_OBJECT_ALLOCATION_FAILURE}), room, value, length);
    };
    const std::unique_ptr<Accelerator> device = openOn(api);
    uploaded(*device, {});
    EXPECT_THAT([&] { device->synchronize(); }, throwsWith<Unavailable>("no memory left"));
    EXPECT_NO_THROW(device->synchronize());
}

TEST(Device, IsLostOnceItsQueueIsBroken) {
    opencl::Api api = realApi();
    api.clFinish = [](cl_command_queue) { return CL_OUT_OF_RESOURCES; };
    EXPECT_THAT([&] { openOn(api)->synchronize(); },
                throwsWith<DeviceLost>("clFinish failed with CL_OUT_OF_RESOURCES"));
}

} // namespace
} // namespace opscope
