#include "engine/devices/cuda/staging.h"

#include <algorithm>
#include <cstring>

namespace opscope::cuda {
namespace {

/// Small enough that the host fills one chunk while the device drains another.
constexpr std::size_t kChunkBytes = std::size_t{4} << 20;
/// Pinned memory cannot be swapped out, so past this the host waits for the oldest copy.
constexpr std::size_t kMostChunks = 16;
constexpr std::size_t kAlignment = 256;

} // namespace

void Staging::upload(const WorkLabel& label, void* to, const void* from, std::size_t bytes) {
    m_queue.requireNoCapture("an upload");
    const Driver& driver = m_queue.driver();
    for (std::size_t done = 0; done < bytes;) {
        const std::span<std::byte> piece = reserve(bytes - done);
        std::memcpy(piece.data(), static_cast<const std::byte*>(from) + done, piece.size());
        m_queue.submit(label, [&](CUstream stream) {
            driver.check(driver.cuMemcpyHtoDAsync(deviceAddress(to) + done, piece.data(), piece.size(), stream),
                         "cuMemcpyHtoDAsync");
        });
        done += piece.size();
    }
}

void Staging::download(const WorkLabel& label, void* to, const void* from, std::size_t bytes) {
    m_queue.requireNoCapture("a download");
    const Driver& driver = m_queue.driver();
    try {
        for (std::size_t done = 0; done < bytes;) {
            const std::span<std::byte> piece = reserve(bytes - done);
            m_queue.submit(label, [&](CUstream stream) {
                driver.check(driver.cuMemcpyDtoHAsync(piece.data(), deviceAddress(from) + done, piece.size(), stream),
                             "cuMemcpyDtoHAsync");
            });
            m_busy.back().deliveries.push_back({static_cast<std::byte*>(to) + done, piece});
            done += piece.size();
        }
    } catch (...) {
        forgetDeliveries();
        throw;
    }
}

void Staging::synchronize() {
    m_queue.requireNoCapture("waiting for the device");
    try {
        while (m_busy.size() > 1) {
            waitForOldest();
        }
        m_queue.synchronize();
    } catch (...) {
        forgetDeliveries();
        throw;
    }
    if (!m_busy.empty()) {
        retireOldest();
    }
}

std::span<std::byte> Staging::reserve(std::size_t bytes) {
    if (m_busy.empty() || m_busy.back().usedBytes == kChunkBytes) {
        openChunk();
    }
    Chunk& chunk = m_busy.back();
    const std::span piece(static_cast<std::byte*>(chunk.memory.get()) + chunk.usedBytes,
                          std::min(bytes, kChunkBytes - chunk.usedBytes));
    chunk.usedBytes += (piece.size() + kAlignment - 1) / kAlignment * kAlignment;
    return piece;
}

void Staging::openChunk() {
    const Driver& driver = m_queue.enter();
    if (!m_busy.empty()) {
        driver.check(driver.cuEventRecord(m_busy.back().finished.get(), m_queue.stream()), "cuEventRecord");
    }
    if (m_idle.empty() && (m_busy.size() == kMostChunks || !pinChunk())) {
        waitForOldest();
    }
    m_busy.push_back(std::move(m_idle.back()));
    m_idle.pop_back();
}

bool Staging::pinChunk() {
    const Driver& driver = m_queue.driver();
    Owned<CUevent> finished = m_queue.makeEvent(CU_EVENT_DISABLE_TIMING);
    void* memory = nullptr;
    const CUresult result = driver.cuMemHostAlloc(&memory, kChunkBytes, 0);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && !m_busy.empty()) {
        return false;
    }
    driver.check(result, "cuMemHostAlloc");
    m_idle.push_back({{memory, driver.cuMemFreeHost}, std::move(finished)});
    return true;
}

void Staging::waitForOldest() {
    const Driver& driver = m_queue.enter();
    driver.check(driver.cuEventSynchronize(m_busy.front().finished.get()), "cuEventSynchronize");
    retireOldest();
}

void Staging::retireOldest() {
    Chunk& chunk = m_busy.front();
    for (const Delivery& delivery : chunk.deliveries) {
        std::memcpy(delivery.to, delivery.from.data(), delivery.from.size());
    }
    chunk.deliveries.clear();
    chunk.usedBytes = 0;
    m_idle.push_back(std::move(chunk));
    m_busy.pop_front();
}

void Staging::forgetDeliveries() {
    for (Chunk& chunk : m_busy) {
        chunk.deliveries.clear();
    }
}

} // namespace opscope::cuda
