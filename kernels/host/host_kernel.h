#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace opscope {

/// A host kernel made ready for fixed shapes: a callable `void(const void* const* inputs, void* output) const`.
/// Unlike std::function it holds up to 64 bytes of plain state without allocating, which eager dispatch relies on.
class HostKernel {
public:
    using Entry = void (*)(const void* state, const void* const* inputs, void* output);

    HostKernel() = default;

    template <class Body>
        requires std::is_invocable_v<const Body&, const void* const*, void*>
    HostKernel(Body body) { // NOLINT(google-explicit-constructor): a lambda is the usual way to write one
        if constexpr (sizeof(Body) <= kInlineBytes && std::is_trivially_copyable_v<Body>) {
            new (m_state.data()) Body(body);
            m_entry = [](const void* state, const void* const* inputs, void* output) {
                (*static_cast<const Body*>(state))(inputs, output);
            };
        } else {
            auto owned = std::make_shared<const Body>(std::move(body));
            new (m_state.data()) const Body*(owned.get());
            m_largeState = std::move(owned);
            m_entry = [](const void* state, const void* const* inputs, void* output) {
                (**static_cast<const Body* const*>(state))(inputs, output);
            };
        }
    }

    void operator()(const void* const* inputs, void* output) const { m_entry(state(), inputs, output); }

    Entry entry() const { return m_entry; }
    const void* state() const { return m_state.data(); }

private:
    static constexpr std::size_t kInlineBytes = 64;

    Entry m_entry = nullptr;
    alignas(8) std::array<std::byte, kInlineBytes> m_state{};
    std::shared_ptr<const void> m_largeState;
};

} // namespace opscope
