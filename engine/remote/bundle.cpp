#include "engine/remote/bundle.h"

#include "engine/errors.h"
#include "engine/platform/child_process.h"
#include "engine/platform/files.h"
#include "engine/platform/input_file.h"
#include "engine/platform/run_program.h"
#include "engine/resources/built_in.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLauncherPath = "bin/opscope-cli";
constexpr std::string_view kProgramPath = "libexec/opscope-cli";

/// Drivers and compiled kernels ask for these, and would crash with those of another glibc.
constexpr std::array kGlibcParts{"libpthread.so.0", "libdl.so.2",     "librt.so.1",
                                 "libutil.so.1",    "libresolv.so.2", "libmvec.so.1"};

/// Whether a newer system has a better version of this library.
bool isRuntime(std::string_view name) {
    const auto startsIt = [&](std::string_view start) { return name.starts_with(start); };
    return std::ranges::any_of(std::array{"libc.so", "libm.so", "libstdc++.so", "libgcc_s.so"}, startsIt);
}

std::string outputOf(std::vector<std::string> command) {
    const std::string name = command.front();
    const std::optional<fs::path> program = findProgram(name);
    if (!program) {
        throw RunError(fmt::format("packing Opscope for another machine needs {}, which is not on PATH", name));
    }
    command.front() = *program;
    const TemporaryFolder folder;
    const bool hasWorked = runProgram(std::move(command), folder.path() / "log");
    std::string output = readFile(folder.path() / "log");
    if (!hasWorked) {
        throw RunError(fmt::format("{} could not pack Opscope for another machine: {}", name, output));
    }
    return output;
}

std::string launcherFor(const std::string& loader) {
    constexpr std::string_view kGap = "@SYSTEM_LOADER@";
    std::string text(std::ranges::find(builtInResources(), "bundle/launcher.sh", &Resource::path)->text);
    return text.replace(text.find(kGap), kGap.size(), loader);
}

} // namespace

Bundle::Bundle() {
    const fs::path program = thisProgram();
    const fs::path top = program.parent_path().parent_path();
    if (program != top / kLauncherPath || !fs::exists(top / "lib/runtime/ld.so")) {
        m_files[kProgramPath] = program;
        addLibraries(program);
        return;
    }
    for (const char* folder : {"bin", "libexec", "lib"}) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top / folder)) {
            if (entry.is_regular_file()) {
                m_files[entry.path().lexically_relative(top)] = entry.path();
            }
        }
    }
}

void Bundle::addLibraries(const fs::path& program) {
    // Each line is "NAME => PATH (ADDRESS)", or for the loader "PATH (ADDRESS)".
    std::istringstream lines(outputOf({"env", "-u", "LD_PRELOAD", "ldd", program}));
    for (std::string line; std::getline(lines, line);) {
        const std::size_t start = line.find('/');
        if (start == std::string::npos) {
            continue;
        }
        const fs::path file = line.substr(start, line.rfind(" (") - start);
        if (line.find("=>") != std::string::npos) {
            m_files[(isRuntime(file.filename().string()) ? "lib/runtime" : "lib") / file.filename()] = file;
            continue;
        }
        m_files["lib/runtime/ld.so"] = file;
        m_launcher = launcherFor(file);
        for (const char* name : kGlibcParts) {
            if (const fs::path part = fs::canonical(file).replace_filename(name); fs::exists(part)) {
                m_files[fs::path("lib/runtime") / name] = part;
            }
        }
    }
    if (m_launcher.empty()) {
        throw RunError(fmt::format("ldd names no loader for '{}'", program.string()));
    }
}

std::string Bundle::version() const {
    std::string files;
    for (const auto& [name, file] : m_files) {
        files += fmt::format("{} {}\n", name.string(), fileVersion(file));
    }
    return fmt::format("{:016x}", std::hash<std::string>()(files));
}

void Bundle::linkInto(const fs::path& folder) const {
    for (const auto& [name, file] : m_files) {
        fs::create_directories((folder / name).parent_path());
        fs::create_symlink(fs::canonical(file), folder / name);
    }
    if (!m_launcher.empty()) {
        fs::create_directories(folder / "bin");
        writeFileAtomically(folder / kLauncherPath, m_launcher);
        fs::permissions(folder / kLauncherPath, fs::perms::owner_exec, fs::perm_options::add);
    }
}

std::string Bundle::pack() const {
    const TemporaryFolder folder;
    linkInto(folder.path());
    const fs::path archive = folder.path() / "bundle.tar.gz";
    outputOf({"tar", "--create", "--dereference", "--use-compress-program=gzip -1", "--owner=0", "--group=0", "--file",
              archive, "--directory", folder.path(), "bin", "libexec", "lib"});
    return readFile(archive);
}

} // namespace opscope
