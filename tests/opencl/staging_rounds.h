#pragma once

#include "engine/devices/accelerator.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <semaphore>

/// What every back end's staging queue has to pass.
namespace opscope::test {

inline constexpr std::int32_t kStagedTag = 41;

/// A producer uploads the numbers from 0 through two slots, taking a new buffer now and then, while this thread copies
/// each out of its slot and seldom waits. Returns what the copies saw.
inline std::vector<std::int32_t> stageNumbers(Accelerator& device, StagingQueue& staging, std::int32_t count) {
    std::array<void*, 2> slots{};
    std::counting_semaphore<> room(slots.size());
    std::counting_semaphore<> ready(0);
    std::future<void> producer = std::async(std::launch::async, [&] {
        for (std::int32_t number = 0; number < count; ++number) {
            room.acquire();
            void*& slot = slots.at(number % slots.size());
            staging.waitUntilRead(number % slots.size());
            if (slot == nullptr || number % 5 == 0) {
                device.release(slot);
                slot = device.allocate(sizeof number, false);
            }
            EXPECT_NO_THROW(staging.upload({kStagedTag}, slot, &number, sizeof number));
            ready.release();
        }
    });
    std::vector<std::int32_t> seen(count);
    auto* all = static_cast<std::int32_t*>(device.allocate(seen.size() * sizeof count, false));
    for (std::int32_t number = 0; number < count; ++number) {
        ready.acquire();
        device.copy({}, all + number, slots.at(number % slots.size()), sizeof number);
        staging.markLastRead(number % slots.size());
        room.release();
        if (number % 7 == 0) {
            device.release(device.allocate(sizeof number, false));
        }
    }
    producer.get();
    device.download({}, seen.data(), all, seen.size() * sizeof count);
    device.synchronize();
    for (void* memory : {slots[0], slots[1], static_cast<void*>(all)}) {
        device.release(memory);
    }
    return seen;
}

/// Each pass has a new producer, and the second is traced.
inline void expectStagedAndTraced(Accelerator& device) {
    constexpr std::int32_t kCount = 200;
    std::vector<std::int32_t> sent(kCount);
    std::iota(sent.begin(), sent.end(), 0);
    const std::unique_ptr<StagingQueue> staging = device.openStagingQueue();
    EXPECT_EQ(stageNumbers(device, *staging, kCount), sent);
    device.startTrace();
    EXPECT_EQ(stageNumbers(device, *staging, kCount), sent);
    const DeviceTrace trace = device.finishTrace();
    EXPECT_EQ(std::ranges::count(trace.spans, kStagedTag, &DeviceSpan::tag), kCount);
    EXPECT_EQ(trace.spans.size(), 2 * kCount + 1);
    EXPECT_EQ(trace.shortfall, "");
}

/// The last is more than all the pinned memory, which has to be used again within one upload.
inline void expectStagedAtAnySize(Accelerator& device) {
    const std::unique_ptr<StagingQueue> staging = device.openStagingQueue();
    for (const std::size_t count : {3, 1000, (13 << 18) + 3}) {
        std::vector<std::int32_t> sent(count);
        std::iota(sent.begin(), sent.end(), 1);
        const std::size_t bytes = count * sizeof sent[0];
        auto* memory = static_cast<std::int32_t*>(device.allocate(bytes + sizeof sent[0], false));
        staging->upload({}, memory + 1, sent.data(), bytes);
        std::vector<std::int32_t> seen(count);
        device.download({}, seen.data(), memory + 1, bytes);
        device.synchronize();
        device.release(memory);
        EXPECT_TRUE(seen == sent) << count;
    }
}

} // namespace opscope::test
