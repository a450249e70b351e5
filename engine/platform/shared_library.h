#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

namespace opscope {

/// A library that stays loaded while this lives.
class SharedLibrary {
public:
    /// Whether libraries that are loaded later may use its symbols without naming it.
    enum class Symbols : std::uint8_t { Private, Shared };

    /// A bare name is searched for as the system does. Throws Unavailable.
    explicit SharedLibrary(const std::filesystem::path& path, Symbols symbols = Symbols::Private);

    /// Null if there is no such symbol.
    void* find(const char* name) const;

private:
    struct Closer {
        void operator()(void* handle) const;
    };

    std::unique_ptr<void, Closer> m_handle;
};

} // namespace opscope
