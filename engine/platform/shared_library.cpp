#include "engine/platform/shared_library.h"

#include "engine/errors.h"

#include <dlfcn.h>

namespace opscope {

SharedLibrary::SharedLibrary(const std::filesystem::path& path, Symbols symbols)
    : m_handle(dlopen(path.c_str(), RTLD_NOW | (symbols == Symbols::Shared ? RTLD_GLOBAL : RTLD_LOCAL))) {
    if (!m_handle) {
        throw Unavailable(std::string("cannot load a library: ") + dlerror());
    }
}

void* SharedLibrary::find(const char* name) const {
    return dlsym(m_handle.get(), name);
}

void SharedLibrary::Closer::operator()(void* handle) const {
    dlclose(handle);
}

} // namespace opscope
