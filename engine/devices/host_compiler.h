#pragma once

#include "engine/platform/shared_library.h"
#include "kernels/codegen/generator.h"

#include <filesystem>

namespace opscope {

/// Whether kernels call functions such as exp. A wrong answer costs only time.
enum class MathsUse : std::uint8_t { None, Some };

/// Generated kernels, loaded while this lives.
class KernelModule {
public:
    KernelModule(const std::filesystem::path& path, bool isCached) : m_library(path), m_isCached(isCached) {}

    FusedEntry entry(const std::string& name) const {
        return reinterpret_cast<FusedEntry>(m_library.find(name.c_str()));
    }
    bool cameFromCache() const { return m_isCached; }

private:
    SharedLibrary m_library;
    bool m_isCached;
};

/// The program named by CC, or else cc, gcc or clang. Throws Unavailable, which says how to get one.
std::filesystem::path requireHostCompiler();

const Dialect& hostDialect();

/// Builds C source for this processor, or finds it built in the user's cache. Throws Unavailable.
std::unique_ptr<KernelModule> compileForHost(const std::string& source, MathsUse maths = MathsUse::Some);

} // namespace opscope
