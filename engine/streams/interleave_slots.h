#pragma once

#include "engine/execute/borrowings.h"
#include "engine/streams/element.h"

namespace opscope {

/// One of the streams that an interleave has open: a copy of its body, with the element that it was opened on.
class InterleavedStream {
public:
    /// `own` is a planner for this copy alone.
    InterleavedStream(const StageContext& context, Planner own)
        : m_args(own.tensors(context.node().bodies[0].args)), m_stream(context.with(own), context.node().bodies[0]) {
        m_captures.add(context.planner, own, context.node().captures);
    }

    /// At the start of the interleave's pass.
    void refreshCaptures() const { m_captures.refresh(); }
    Element& argument() { return m_argument; }

    void open(Lane& lane, Pass pass) {
        m_argument.lend(m_args);
        m_stream.open(lane, pass);
    }
    const PlannedStream& stream() const { return m_stream; }
    /// At the end of the interleave's pass.
    void discard(Lane& lane) {
        m_stream.close(lane);
        m_argument = {};
    }

private:
    Parts m_args;
    PlannedStream m_stream;
    Borrowings m_captures;
    Element m_argument;
};

/// Whose turn it is in an interleave.
class Turn {
public:
    explicit Turn(const StageDetail& detail) : m_cycle(static_cast<std::size_t>(detail.cycle)), m_block(detail.block) {}

    std::size_t slot() const { return m_slot; }
    std::size_t slotAfter(std::size_t steps) const { return (m_slot + steps) % m_cycle; }

    void giveTo(std::size_t slot) {
        m_slot = slot;
        m_taken = 0;
    }
    void passOn() { giveTo(slotAfter(1)); }
    void countElement() {
        if (++m_taken == m_block) {
            passOn();
        }
    }

private:
    std::size_t m_cycle;
    std::int64_t m_block;
    std::size_t m_slot = 0;
    std::int64_t m_taken = 0;
};

} // namespace opscope
