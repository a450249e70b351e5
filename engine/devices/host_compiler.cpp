#include "engine/devices/host_compiler.h"

#include "engine/devices/kernel_cache.h"
#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/platform/processor.h"
#include "engine/platform/run_program.h"
#include "engine/platform/scratch_folder.h"

#include <fmt/format.h>

#include <cstdlib>
#include <optional>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVectorMathLibrary = "libmvec.so.1";

/// glibc 2.35 and later on x86-64 has vector forms, within 4 ULP, of every function that formulas use.
bool hasVectorMath() {
    static const std::optional<SharedLibrary> library = []() -> std::optional<SharedLibrary> {
        try {
            return SharedLibrary(kVectorMathLibrary, SharedLibrary::Symbols::Shared);
        } catch (const Unavailable&) {
            return std::nullopt;
        }
    }();
    return library && library->find("_ZGVdN8v_tanhf") != nullptr;
}

using Flags = std::vector<std::string>;

/// None of these lets the compiler reorder float arithmetic or assume that NaN does not occur. Linking with the C
/// library takes a third of a short build, so kernels find it in this process. There they would get the oldest and
/// slowest version of each function of libm.
Flags compilerFlags(MathsUse maths) {
    Flags flags{"-O3",
                "-march=native",
                "-fPIC",
                "-shared",
                "-nostdlib",
                "-pipe",
                "-w",
                "-fwrapv",
                "-fno-math-errno",
                "-fno-trapping-math",
                "-fopenmp-simd",
                "-ffp-contract=fast"};
    if (maths == MathsUse::Some) {
        flags.emplace_back("-lm");
    }
    return flags;
}

/// These passes take a quarter of GCC's time, and find nothing to gain in plain loops over arrays.
Flags withoutIdlePasses(Flags flags) {
    for (const char* pass : {"schedule-insns2", "gcse", "gcse-after-reload", "tree-pre", "tree-partial-pre",
                             "thread-jumps", "ipa-cp", "predictive-commoning", "split-loops", "split-paths",
                             "tree-loop-distribution", "rerun-cse-after-loop", "crossjumping", "use-linker-plugin"}) {
        flags.push_back(fmt::format("-fno-{}", pass));
    }
    return flags;
}

std::string cacheKey(const std::string& source, const fs::path& compiler, const Flags& flags) {
    static const std::string processor = processorModel() + "\n" + processorFeatures();
    const fs::path program = fs::canonical(compiler);
    return fmt::format("\n{} {} {}\n{}\n{}\n{}", program.string(), fs::file_size(program),
                       fs::last_write_time(program).time_since_epoch().count(), fmt::join(flags, " "), processor,
                       source);
}

/// Null where the cache lies on a file system from which no program may run.
std::unique_ptr<KernelModule> tryLoad(const KernelCacheEntry& entry, bool isCached) {
    try {
        return std::make_unique<KernelModule>(entry.path(), isCached);
    } catch (const Unavailable&) {
        return nullptr;
    }
}

fs::path build(const std::string& source, const fs::path& compiler, const Flags& flags, const fs::path& folder) {
    fs::path binary = folder / "kernels.so";
    if (const std::error_code error = writeNewFile(folder / "kernels.c", source)) {
        throw Unavailable(fmt::format("cannot write the fused kernels in '{}': {}", folder.string(), error.message()));
    }
    const auto buildsWith = [&](Flags command) {
        command.insert(command.begin(), {compiler, folder / "kernels.c", "-o", binary});
        return runProgram(std::move(command), folder / "log");
    };
    const bool seemsGcc = fs::canonical(compiler).filename().string().find("gcc") != std::string::npos;
    const bool isBuilt = (seemsGcc && buildsWith(withoutIdlePasses(flags))) || buildsWith(flags);
    if (!isBuilt) {
        constexpr std::size_t kMostQuoted = 600;
        throw Unavailable(fmt::format("the C compiler {} could not build the fused kernels: {}", compiler.string(),
                                      readFile(folder / "log").substr(0, kMostQuoted)));
    }
    return binary;
}

} // namespace

fs::path requireHostCompiler() {
    const char* chosen = std::getenv("CC");
    if (chosen != nullptr && *chosen != '\0') {
        if (const std::optional<fs::path> found = findProgram(chosen)) {
            return *found;
        }
        throw Unavailable(fmt::format("fused needs a C compiler, but CC is '{}', which is not a program; set it to "
                                      "one, or unset it",
                                      chosen));
    }
    for (const char* name : {"cc", "gcc", "clang"}) {
        if (const std::optional<fs::path> found = findProgram(name)) {
            return *found;
        }
    }
    throw Unavailable("fused needs a C compiler, but there is no cc, gcc or clang on PATH; install gcc, or set CC");
}

const Dialect& hostDialect() {
    static const Dialect dialect = cDialect(hasVectorMath());
    return dialect;
}

std::unique_ptr<KernelModule> compileForHost(const std::string& source, MathsUse maths) {
    const Flags flags = compilerFlags(maths);
    const fs::path compiler = requireHostCompiler();
    const KernelCacheEntry entry(cacheKey(source, compiler, flags), "so");
    if (std::unique_ptr<KernelModule> cached = entry.read() ? tryLoad(entry, true) : nullptr) {
        return cached;
    }
    const TemporaryFolder folder;
    const fs::path binary = build(source, compiler, flags, folder.path());
    std::unique_ptr<KernelModule> stored = entry.write(readFile(binary)) ? tryLoad(entry, false) : nullptr;
    return stored ? std::move(stored) : std::make_unique<KernelModule>(binary, false);
}

} // namespace opscope
