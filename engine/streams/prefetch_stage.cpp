#include "engine/streams/threaded_stage.h"

#include <algorithm>

namespace opscope {
namespace {

/// Parcels beyond this many share their slots, which only makes the producer wait sooner.
constexpr std::int64_t kMostStagingSlots = 64;

/// The accelerator that some of the stage's parts go to, or the host.
Place destinationOf(const Parts& parts) {
    return (*std::ranges::max_element(parts, {}, &Tensor::place))->place;
}

class PrefetchStage final : public ThreadedStage {
public:
    explicit PrefetchStage(const StageContext& context)
        : ThreadedStage(context, context.detail().size), m_capacity(context.detail().size),
          m_keeper(inputKeeper(context, input())) {
        if (const Place place = destinationOf(parts()); place != Place::Host) {
            DeviceQueue& queue = context.planner.runtime().queue(place);
            m_uploadSite = context.planner.transferSite(site(), "upload", place);
            m_uploadLabel = queue.label(m_uploadSite);
            m_slots = static_cast<std::size_t>(std::min(m_capacity, kMostStagingSlots - 1) + 1);
            m_staging = queue.accelerator().openStagingQueue();
        }
    }

private:
    void begin(Lane& /*lane*/) override {
        spawn([this] { readAhead(inputLane()); });
    }

    void readAhead(Lane& lane) {
        const StageTracer::Span span(lane.stageTracer(), id(), Activity::Stage);
        Lock held = lock();
        for (bool isLast = false; !isLast;) {
            awaitRoom(lane, held, [this] { return std::ssize(m_ready) < m_capacity; });
            Parcel& parcel = m_pool.take();
            held.unlock();
            parcel.fill([&] { return make(lane, parcel); });
            countMade(lane, parcel);
            isLast = parcel.isLast();
            held.lock();
            m_ready.push_back(&parcel);
            wakeConsumer();
        }
    }

    bool make(Lane& lane, Parcel& parcel) {
        if (!pullInput()) {
            return false;
        }
        if (m_staging) {
            m_staging->waitUntilRead(parcel.number % m_slots);
        }
        m_keeper.keepShapes(parcel.element);
        for (std::size_t index = 0; index < parts().size(); ++index) {
            if (parts()[index]->place == Place::Host) {
                m_keeper.keepData(lane, parcel.element, index);
            } else {
                upload(lane, *input().parts()[index], parcel.element.parts[index], parts()[index]->place);
            }
        }
        return true;
    }

    void upload(Lane& lane, const Tensor& from, Element::Part& to, Place place) {
        const std::int64_t bytes = from.type.bytes();
        Tensor staged{.owner = std::move(to.owner), .place = place};
        lane.provide(staged, bytes);
        to.data = staged.data;
        to.owner = std::move(staged.owner);
        if (bytes > 0) {
            const Tracer::Span span(lane.tracer(), m_uploadSite);
            if (lane.tracer() != nullptr) {
                lane.tracer()->addBytes(m_uploadSite, bytes);
            }
            m_staging->upload(m_uploadLabel, to.data, from.data, static_cast<std::size_t>(bytes));
        }
    }

    bool produce(Lane& lane) override {
        if (m_current != nullptr && m_staging) {
            m_staging->markLastRead(m_current->number % m_slots);
        }
        Lock held = lock();
        if (m_current != nullptr) {
            m_pool.giveBack(*std::exchange(m_current, nullptr));
        }
        noteFill(lane, std::ssize(m_ready));
        awaitElement(lane, held, [this] { return !m_ready.empty(); });
        m_current = m_ready.front();
        m_ready.pop_front();
        held.unlock();
        wakeThreads();
        return deliver(*m_current);
    }

    void dropElements(Lane& /*lane*/) override {
        if (m_staging) {
            forgetStagedReads();
        }
        m_current = nullptr;
        m_ready.clear();
        m_pool.clear();
    }

    /// The next pass may get any of the buffers for any slot, so all wait for the work that is queued now.
    void forgetStagedReads() const {
        try {
            for (std::size_t slot = 0; slot < m_slots; ++slot) {
                m_staging->markLastRead(slot);
            }
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the next use of the device reports what ails it
        }
    }

    std::int64_t m_capacity;
    ElementKeeper m_keeper;
    ParcelPool m_pool;
    std::deque<Parcel*> m_ready;
    Parcel* m_current = nullptr;

    SiteId m_uploadSite{};
    WorkLabel m_uploadLabel;
    std::size_t m_slots = 1;
    std::unique_ptr<StagingQueue> m_staging;
};

/// A prefetch that may not read ahead still moves its elements.
class ThreadlessPrefetchStage final : public ChainedStage {
public:
    explicit ThreadlessPrefetchStage(const StageContext& context) : ChainedStage(context) {
        setParts(context.newParts());
        if (const Place place = destinationOf(parts()); place != Place::Host) {
            m_uploadSite = context.planner.transferSite(site(), "upload", place);
        }
    }

private:
    bool produce(Lane& lane) override {
        if (!input().next(lane)) {
            return false;
        }
        lend(input().parts(), parts());
        for (Tensor* part : parts()) {
            if (part->place != Place::Host) {
                const void* onHost = part->data;
                lane.provide(*part, part->type.bytes());
                lane.runtime().queue(part->place).upload(lane, m_uploadSite, part->data, onHost, part->type.bytes());
            }
        }
        return true;
    }

    SiteId m_uploadSite{};
};

} // namespace

std::unique_ptr<Stage> planPrefetch(const StageContext& context, bool hasThread) {
    if (hasThread) {
        return std::make_unique<PrefetchStage>(context);
    }
    return std::make_unique<ThreadlessPrefetchStage>(context);
}

} // namespace opscope
