// How libraries are found, and what the list of devices says about those that are not.

#include "engine/platform/files.h"
#include "tests/cuda/bare_driver/bare_driver.h"
#include "tests/cuda/real_libraries.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <map>

namespace opscope::cuda {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Listing : public testing::Test {
protected:
    void SetUp() override {
        if (paths.nvrtc.empty() || paths.cublas.empty() || paths.cupti.empty()) {
            GTEST_SKIP() << "the toolkit's NVRTC, cuBLAS and CUPTI are not all installed";
        }
        machine = {.version = kToolkit.number};
    }

    DeviceList list() const {
        DeviceList found;
        makeCudaBackend(paths)->list(found);
        return found;
    }

    /// Each as "backend: reason".
    std::vector<std::string> missing() const {
        std::vector<std::string> lines;
        for (const UnavailableBackend& each : list().unavailable) {
            lines.push_back(each.backend + ": " + each.reason);
        }
        return lines;
    }

    void expectNoDevice(const testing::Matcher<std::string>& reason) const {
        EXPECT_THAT(list().devices, IsEmpty());
        EXPECT_THAT(missing(), ElementsAre(AllOf(testing::StartsWith("cuda: "), reason)));
    }

public:
    SharedLibrary driver{OPSCOPE_BARE_DRIVER};
    BareMachine& machine = *reinterpret_cast<decltype(&bareMachine)>(driver.find("bareMachine"))();
    CudaLibraryPaths paths{OPSCOPE_BARE_DRIVER, realLibrary(Library::Nvrtc), realLibrary(Library::Cublas),
                           realLibrary(Library::Cupti)};
};

TEST_F(Listing, MissesNothingOnACompleteMachine) {
    machine.gpuCount = 2;
    const DeviceList found = list();
    ASSERT_EQ(found.devices.size(), 2U);
    EXPECT_EQ(found.devices[1].name, "cuda:1");
    EXPECT_EQ(found.devices[1].kind, "gpu");
    EXPECT_EQ(found.devices[1].model, "Bare GPU 1");
    EXPECT_THAT(missing(), IsEmpty());
    EXPECT_THROW(makeCudaBackend(paths)->open({"cuda:2", "gpu", ""}), InputError);
}

TEST_F(Listing, NoDriver) {
    for (const char* path : {"", "/nowhere/libcuda.so.1", "libopscope-no-such-driver.so"}) {
        paths.driver = path;
        expectNoDevice(HasSubstr("no NVIDIA driver (libcuda.so.1) was found"));
    }
}

TEST_F(Listing, ADriverThatDoesNotLoad) {
    const TemporaryFolder folder;
    paths.driver = folder.path() / "libcuda.so.1";
    writeFileAtomically(paths.driver, "not a library");
    expectNoDevice(AllOf(HasSubstr("cannot load"), HasSubstr(paths.driver.native())));
}

TEST_F(Listing, TheToolkitsStubIsNoDriver) {
    machine.initResult = CUDA_ERROR_STUB_LIBRARY;
    expectNoDevice(HasSubstr("only the toolkit's stub"));
    if (paths.driver = paths.nvrtc.parent_path() / "stubs/libcuda.so"; fs::exists(paths.driver)) {
        expectNoDevice(HasSubstr("only the toolkit's stub"));
    }
}

TEST_F(Listing, AnOldDriver) {
    machine.version = 11080;
    expectNoDevice(AllOf(HasSubstr("CUDA 11.8"), HasSubstr("driver 525")));
    // A real one of that age lacks the function through which the others are found, as any other library does.
    paths.driver = paths.nvrtc;
    expectNoDevice(HasSubstr("driver 525"));
}

TEST_F(Listing, ADriverWithoutAFunction) {
    machine.missingFunction = "cuGraphUpload";
    expectNoDevice(HasSubstr("has no function cuGraphUpload"));
}

TEST_F(Listing, ADriverThatDoesNotStart) {
    machine.initResult = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    expectNoDevice(HasSubstr("cuInit failed with CUDA error 803"));
}

TEST_F(Listing, NoGpu) {
    machine.gpuCount = 0;
    expectNoDevice(HasSubstr("finds no GPU"));
    machine.initResult = CUDA_ERROR_NO_DEVICE;
    expectNoDevice(HasSubstr("CUDA_VISIBLE_DEVICES"));
}

TEST_F(Listing, NoNvrtc) {
    paths.nvrtc.clear();
    machine.version = 12020;
    expectNoDevice(AllOf(HasSubstr("cuda:0 (Bare GPU 0)"), HasSubstr("NVRTC (libnvrtc.so.12) was not found")));
    paths.nvrtc = paths.driver;
    expectNoDevice(HasSubstr("has no function nvrtcVersion"));
}

TEST_F(Listing, AnNvrtcThatIsNewerThanTheDriver) {
    machine.version = 12080;
    expectNoDevice(AllOf(HasSubstr("too new"), HasSubstr("CUDA 12.8"), HasSubstr("install NVRTC 12")));
}

TEST_F(Listing, AnArchitectureThatNvrtcDoesNotKnow) {
    machine.architectures[0] = 990;
    expectNoDevice(AllOf(HasSubstr("sm_990"), HasSubstr("a newer NVRTC")));

    machine.gpuCount = 2;
    machine.architectures = {70, 90};
    EXPECT_THAT(list().devices, ElementsAre(testing::Field(&DeviceInfo::name, "cuda:1")));
    EXPECT_THAT(missing(), ElementsAre(AllOf(HasSubstr("cuda:0"), HasSubstr("sm_70"), HasSubstr("an older NVRTC"))));
}

TEST_F(Listing, TheGpuWorksWithoutCublasAndCupti) {
    paths.cublas.clear();
    paths.cupti.clear();
    EXPECT_EQ(list().devices.size(), 1U);
    EXPECT_THAT(missing(),
                ElementsAre(HasSubstr("cublas: cuBLAS (libcublas.so."), HasSubstr("cupti: CUPTI (libcupti.so.")));
}

TEST_F(Listing, ACuptiOfAnotherVersion) {
    paths.cupti = paths.driver;
    EXPECT_THAT(missing(), ElementsAre(AllOf(HasSubstr("has version 28"), HasSubstr("events"))));
}

class Search : public testing::Test {
protected:
    void TearDown() override {
        for (const auto& [name, value] : m_saved) {
            if (value) {
                setenv(name.c_str(), value->c_str(), 1);
            } else {
                unsetenv(name.c_str());
            }
        }
    }

    void set(const char* variable, const fs::path& value) {
        const char* old = std::getenv(variable);
        m_saved.try_emplace(variable, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
        setenv(variable, value.c_str(), 1);
    }

    fs::path root() const { return m_folder.path(); }

    fs::path install(const fs::path& file) const {
        fs::create_directories((root() / file).parent_path());
        writeFileAtomically(root() / file, "");
        return root() / file;
    }

    /// Leaves out what this machine has.
    std::vector<fs::path> found(Library library, int newestMajor) const {
        std::vector<fs::path> paths = LibrarySearch().candidates(library, newestMajor);
        std::erase_if(paths, [&](const fs::path& path) {
            return path.is_absolute() && !path.native().starts_with(root().native());
        });
        return paths;
    }

private:
    TemporaryFolder m_folder;
    std::map<std::string, std::optional<std::string>> m_saved;
};

TEST_F(Search, TriesTheLoaderThenToolkitsThenPipAndNothingTooNew) {
    set("CUDA_HOME", root() / "toolkit/");
    set("CONDA_PREFIX", root() / "conda");
    set("VIRTUAL_ENV", root() / "venv");
    set("HOME", root() / "home");
    set("PATH", root() / "python/bin/");
    const fs::path toolkit = install("toolkit/lib64/libnvrtc.so.13");
    const fs::path conda = install("conda/lib/libnvrtc.so.13");
    const fs::path venv = install("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13");
    const fs::path user = install("home/.local/lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
    const fs::path system = install("python/lib/python3.11/dist-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12");
    const fs::path cupti = install("toolkit/extras/CUPTI/lib64/libcupti.so.13");

    EXPECT_THAT(found(Library::Nvrtc, 13),
                ElementsAre("libnvrtc.so.13", toolkit, conda, venv, "libnvrtc.so.12", user, system));
    EXPECT_THAT(found(Library::Nvrtc, 12), ElementsAre("libnvrtc.so.12", user, system));
    EXPECT_THAT(found(Library::Cupti, 13), ElementsAre("libcupti.so.13", cupti, "libcupti.so.12"));
}

TEST_F(Search, IgnoresRelativeFolders) {
    install("toolkit/lib64/libcublas.so.12");
    set("CUDA_HOME", fs::relative(root() / "toolkit"));
    EXPECT_THAT(found(Library::Cublas, 12), ElementsAre("libcublas.so.12"));
}

} // namespace
} // namespace opscope::cuda
