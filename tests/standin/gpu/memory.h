#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace opscope::standin {

struct Range {
    std::uintptr_t start = 0;
    std::size_t bytes = 0;

    bool holds(std::uintptr_t address, std::size_t size) const {
        return address >= start && size <= bytes && address - start <= bytes - size;
    }
};

template <class T = void>
T* pointerTo(std::uintptr_t address) {
    return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

inline std::uintptr_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// Addresses that nothing else in the process gets. They cost no memory until they are written.
class Reservation {
public:
    Reservation(std::size_t bytes, bool isAccessible);
    ~Reservation();
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;

    const Range& range() const { return m_range; }

private:
    Range m_range;
};

/// Hands out blocks full of garbage, with gaps between them, and never the same address twice.
class Memory {
public:
    enum class Kind : std::uint8_t { Device, Pinned };

    explicit Memory(Kind kind);

    /// 0 if it has run out of addresses.
    std::uintptr_t allocate(std::size_t bytes);
    /// False unless a live block starts here.
    bool release(std::uintptr_t address);

    /// The live block that holds all these bytes, or null.
    const Range* find(std::uintptr_t address, std::size_t bytes) const;
    /// True for freed blocks and gaps too.
    bool owns(std::uintptr_t address) const { return m_space.range().holds(address, 1); }

    std::size_t blockCount() const { return m_blocks.size(); }
    std::size_t usedBytes() const { return m_usedBytes; }

    /// While none of these lives, touching the device's memory is a segmentation fault.
    class Opened {
    public:
        explicit Opened(Memory& memory);
        ~Opened();
        Opened(const Opened&) = delete;
        Opened& operator=(const Opened&) = delete;

    private:
        Memory& m_memory;
    };

private:
    void protect() const;

    Reservation m_space;
    std::map<std::uintptr_t, Range> m_blocks;
    std::size_t m_endOffset = 0;
    std::size_t m_usedBytes = 0;
    int m_openings;
};

} // namespace opscope::standin
