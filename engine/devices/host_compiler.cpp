#include "engine/devices/host_compiler.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/platform/processor.h"
#include "engine/platform/run_program.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVectorMathLibrary = "libmvec.so.1";

/// glibc 2.35 and later on x86-64 has vector forms, within 4 ULP, of every function that formulas use.
bool hasVectorMath() {
    static const bool found = [] {
        try {
            return SharedLibrary(kVectorMathLibrary).find("_ZGVdN8v_tanhf") != nullptr;
        } catch (const Unavailable&) {
            return false;
        }
    }();
    return found;
}

/// None of these lets the compiler reorder float arithmetic or assume that NaN does not occur.
std::vector<std::string> compilerFlags() {
    return {"-O3",
            "-march=native",
            "-fPIC",
            "-shared",
            "-pipe",
            "-w",
            "-fwrapv",
            "-fno-math-errno",
            "-fno-trapping-math",
            "-fopenmp-simd",
            "-ffp-contract=fast"};
}

/// Everything that the binary depends on. A cache entry is the binary followed by this text, which the loader ignores,
/// so an entry that was cut short or that belongs to another key with the same hash is never loaded.
std::string cacheKey(const std::string& source, const fs::path& compiler) {
    static const std::string processor = processorModel() + "\n" + processorFeatures();
    const fs::path program = fs::canonical(compiler);
    return fmt::format("\n{} {} {}\n{}\n{}\n{}", program.string(), fs::file_size(program),
                       fs::last_write_time(program).time_since_epoch().count(), fmt::join(compilerFlags(), " "),
                       processor, source);
}

fs::path cacheEntry(const std::string& key) {
    return userCacheFolder() / "kernels" / fmt::format("{:016x}.so", std::hash<std::string>()(key));
}

/// A cache that cannot be read or written only costs time, so the next two let no error out.
std::unique_ptr<KernelModule> loadCached(const std::string& key) {
    try {
        const fs::path entry = cacheEntry(key);
        return fs::exists(entry) && readFile(entry).ends_with(key) ? std::make_unique<KernelModule>(entry, true)
                                                                   : nullptr;
    } catch (const std::runtime_error&) {
        return nullptr;
    }
}

std::unique_ptr<KernelModule> storeAndLoad(const std::string& key, const fs::path& binary) {
    try {
        const fs::path entry = cacheEntry(key);
        fs::create_directories(entry.parent_path());
        writeFileAtomically(entry, readFile(binary) + key);
        return std::make_unique<KernelModule>(entry, false);
    } catch (const std::runtime_error&) {
        return std::make_unique<KernelModule>(binary, false);
    }
}

fs::path build(const std::string& source, const fs::path& compiler, const fs::path& folder) {
    fs::path binary = folder / "kernels.so";
    std::ofstream(folder / "kernels.c") << source;
    std::vector<std::string> command = compilerFlags();
    command.insert(command.begin(), compiler);
    command.insert(command.end(), {folder / "kernels.c", "-o", binary, "-lm"});
    if (!runProgram(command, folder / "log")) {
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

std::unique_ptr<KernelModule> compileForHost(const std::string& source) {
    const fs::path compiler = requireHostCompiler();
    const std::string key = cacheKey(source, compiler);
    if (std::unique_ptr<KernelModule> cached = loadCached(key)) {
        return cached;
    }
    const TemporaryFolder folder;
    return storeAndLoad(key, build(source, compiler, folder.path()));
}

} // namespace opscope
