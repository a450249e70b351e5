#include "engine/devices/cuda/cuda_backend.h"
#include "tests/opencl/fixture.h"

#include <CL/cl_ext.h>

#include <map>

namespace opscope {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

struct MadeUpDevice {
    std::map<cl_device_info, std::string> facts;

    template <class Value>
    MadeUpDevice& with(cl_device_info name, Value value) {
        if constexpr (std::is_pointer_v<Value>) {
            facts[name] = std::string(value) + '\0';
        } else {
            facts[name] = bytesOf(value);
        }
        return *this;
    }
};

MadeUpDevice madeUp(const char* name, cl_device_type type) {
    return MadeUpDevice()
        .with(CL_DEVICE_NAME, name)
        .with(CL_DEVICE_TYPE, type)
        .with(CL_DEVICE_VERSION, "OpenCL 1.2")
        .with(CL_DRIVER_VERSION, "1")
        .with(CL_DEVICE_PROFILE, "FULL_PROFILE")
        .with(CL_DEVICE_EXTENSIONS, "")
        .with(CL_DEVICE_AVAILABLE, cl_bool{CL_TRUE})
        .with(CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_TRUE})
        .with(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{256})
        .with(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{8})
        .with(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config{0})
        .with(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{1024})
        .with(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{1024});
}

/// Each is the only device of a platform of its own. One with no facts stands for a platform with no device.
DeviceList listMadeUp(std::vector<MadeUpDevice> devices) {
    static std::vector<MadeUpDevice> s_devices;
    s_devices = std::move(devices);
    opencl::Api api;
    api.clGetPlatformIDs = [](cl_uint room, cl_platform_id* platforms, cl_uint* count) {
        for (cl_uint index = 0; index < room; ++index) {
            platforms[index] = reinterpret_cast<cl_platform_id>(&s_devices[index]);
        }
        if (count != nullptr) {
            *count = static_cast<cl_uint>(s_devices.size());
        }
        return s_devices.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
    };
    api.clGetPlatformInfo = [](cl_platform_id, cl_platform_info, std::size_t room, void* value, std::size_t* length) {
        return answer("Acme", room, value, length);
    };
    api.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type, cl_uint room, cl_device_id* ids, cl_uint* count) {
        if (room > 0) {
            *ids = reinterpret_cast<cl_device_id>(platform);
        } else {
            *count = 1;
        }
        return reinterpret_cast<MadeUpDevice*>(platform)->facts.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
    };
    api.clGetDeviceInfo = [](cl_device_id id, cl_device_info name, std::size_t room, void* value, std::size_t* length) {
        const auto& facts = reinterpret_cast<MadeUpDevice*>(id)->facts;
        return facts.contains(name) ? answer(facts.at(name), room, value, length) : CL_INVALID_VALUE;
    };
    return listOn(api);
}

std::string reasonIn(const DeviceList& list) {
    EXPECT_TRUE(list.devices.empty());
    EXPECT_EQ(list.unavailable.at(0).backend, "opencl");
    return list.unavailable.at(0).reason;
}

std::string reasonWithLoader(const std::string& name) {
    DeviceList list;
    makeOpenClBackend([&] { return opencl::loadApi(name); })->list(list);
    return reasonIn(list);
}

TEST(Listing, SaysWhatIsMissing) {
    EXPECT_THAT(reasonWithLoader("libNoOpenCL.so.1"), HasSubstr("no usable OpenCL loader libNoOpenCL.so.1"));
    EXPECT_THAT(reasonWithLoader("libm.so.6"), HasSubstr("it has no clGetPlatformIDs"));
    EXPECT_THAT(reasonIn(listMadeUp({})), HasSubstr("finds no platform"));
    EXPECT_EQ(reasonIn(listMadeUp({MadeUpDevice()})), "the OpenCL platform 'Acme' has no device");
}

TEST(Listing, SaysWhyADeviceWillNotDo) {
    const auto reasonWith = [](cl_device_info name, auto value) {
        return reasonIn(listMadeUp({madeUp("G", CL_DEVICE_TYPE_GPU).with(name, value)}));
    };
    EXPECT_THAT(reasonWith(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa"), HasSubstr("'G' is older than OpenCL 1.2"));
    EXPECT_THAT(reasonWith(CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_FALSE}), HasSubstr("no compiler"));
    EXPECT_THAT(reasonWith(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"), HasSubstr("no 64-bit integers"));
    EXPECT_THAT(reasonWith(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{16}), HasSubstr("groups of 32"));
}

TEST(Listing, NumbersGpusFirstAndPassesOverABrokenDriver) {
    const DeviceList list =
        listMadeUp({madeUp("  Chip ", CL_DEVICE_TYPE_CPU), MadeUpDevice().with(CL_DEVICE_NAME, "Broken"),
                    madeUp("Card", CL_DEVICE_TYPE_GPU)});
    EXPECT_THAT(list.devices, ElementsAre(testing::FieldsAre("opencl:0", "gpu", "Card (Acme)"),
                                          testing::FieldsAre("opencl:1", "cpu", "Chip (Acme, runs on the CPU)")));
    EXPECT_TRUE(list.unavailable.empty());
}

class CountingBackend final : public Backend {
public:
    explicit CountingBackend(std::shared_ptr<int> listings) : m_listings(std::move(listings)) {}

    void list(DeviceList& list) override {
        ++*m_listings;
        list.unavailable.push_back({"cuda", "the driver is on holiday"});
    }
    std::unique_ptr<Accelerator> open(const DeviceInfo& /*device*/) override { return nullptr; }

private:
    std::shared_ptr<int> m_listings;
};

TEST(Registry, AsksABackEndOnlyOnceAndOnlyWhenItMust) {
    const auto listings = std::make_shared<int>();
    replaceBackend("cuda", std::make_unique<CountingBackend>(listings));
    EXPECT_EQ(requireDevice("cpu").kind, "cpu");
    EXPECT_EQ(&openAccelerator(kOpenClDevice), &openAccelerator(kOpenClDevice));
    EXPECT_EQ(*listings, 0);

    EXPECT_THAT([] { requireDevice("cuda:0"); }, throwsWith<InputError>("the driver is on holiday"));
    EXPECT_THAT([] { openAccelerator("opencl:99"); }, throwsWith<InputError>("this machine has cpu, opencl:0"));
    EXPECT_THAT([] { openAccelerator("cpu"); }, throwsWith<InputError>("not an accelerator"));
    EXPECT_THAT(listDevices().unavailable, ElementsAre(Field(&UnavailableBackend::backend, "cuda")));
    EXPECT_EQ(*listings, 1);
    replaceBackend("cuda", makeCudaBackend());
}

} // namespace
} // namespace opscope
