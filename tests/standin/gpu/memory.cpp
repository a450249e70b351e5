#include "tests/standin/gpu/memory.h"

#include "tests/standin/gpu/control.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace opscope::standin {
namespace {

constexpr std::size_t kSpaceBytes = std::size_t{32} << 30;
/// A whole number of pages on any system.
constexpr std::size_t kGapBytes = 65536;
/// The driver promises this alignment, so blocks get no better one.
constexpr std::size_t kAlignment = 256;

std::size_t slotBytes(std::size_t bytes) {
    return (bytes / kGapBytes + 2) * kGapBytes;
}

} // namespace

Reservation::Reservation(std::size_t bytes, bool isAccessible) {
    void* start = mmap(nullptr, bytes, isAccessible ? PROT_READ | PROT_WRITE : PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        throw std::bad_alloc();
    }
    m_range = {addressOf(start), bytes};
}

Reservation::~Reservation() {
    munmap(pointerTo(m_range.start), m_range.bytes);
}

Memory::Memory(Kind kind) : m_space(kSpaceBytes, false), m_openings(kind == Kind::Pinned ? 1 : 0) {}

std::uintptr_t Memory::allocate(std::size_t bytes) {
    if (bytes > kSpaceBytes || slotBytes(bytes) > kSpaceBytes - m_endOffset) {
        return 0;
    }
    const std::uintptr_t address = m_space.range().start + m_endOffset + kAlignment;
    m_endOffset += slotBytes(bytes);
    m_usedBytes += bytes;
    m_blocks[address] = {address, bytes};
    const Opened opened(*this);
    std::memset(pointerTo(address), kGarbage, bytes);
    return address;
}

bool Memory::release(std::uintptr_t address) {
    const auto block = m_blocks.extract(address);
    if (block) {
        m_usedBytes -= block.mapped().bytes;
        madvise(pointerTo(address - kAlignment), slotBytes(block.mapped().bytes), MADV_DONTNEED);
    }
    return !block.empty();
}

const Range* Memory::find(std::uintptr_t address, std::size_t bytes) const {
    const auto after = m_blocks.upper_bound(address);
    const Range* block = after != m_blocks.begin() ? &std::prev(after)->second : nullptr;
    return block != nullptr && block->holds(address, bytes) ? block : nullptr;
}

void Memory::protect() const {
    mprotect(pointerTo(m_space.range().start), m_endOffset, m_openings > 0 ? PROT_READ | PROT_WRITE : PROT_NONE);
}

Memory::Opened::Opened(Memory& memory) : m_memory(memory) {
    ++m_memory.m_openings;
    m_memory.protect();
}

Memory::Opened::~Opened() {
    --m_memory.m_openings;
    m_memory.protect();
}

} // namespace opscope::standin
