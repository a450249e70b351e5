#pragma once

#include "engine/execute/allocator.h"
#include "kernels/ir/graph.h"

#include <cstddef>
#include <memory>
#include <vector>

namespace opscope {

/// The place of one value while a plan runs.
struct Tensor {
    void* data = nullptr;
    /// Empty where the data is borrowed: an input, a constant, or a slice that a running map keeps alive.
    BufferRef owner;
    TensorType type;
    /// Set for a ragged tensor, whose `type` is that of its rows joined: where each row starts, and the last ends.
    std::shared_ptr<const std::vector<std::int64_t>> rowStarts;
    Place place = Place::Host;

    template <class T>
    T* as() const {
        return static_cast<T*>(data);
    }

    std::int64_t rowCount() const { return rowStarts ? std::ssize(*rowStarts) - 1 : type.shape.size(0); }
    /// Of one step along axis 0.
    std::int64_t rowBytes() const { return type.shape.count(1, type.rank()) * elementBytes(type.dtype); }
};

/// Passes a value from one place to another: into a body, out of it, or on to a loop's next step.
struct Link {
    enum class Kind : std::uint8_t {
        /// The source is still needed.
        Share,
        Move,
        /// The source gets the target's old buffer to write to next time, so that small loops leave the pool alone.
        Swap,
    };

    Tensor* from = nullptr;
    Tensor* to = nullptr;
    Kind kind = Kind::Share;
    bool copiesType = true;

    [[gnu::always_inline]] void pass() const {
        to->data = from->data;
        if (kind == Kind::Swap) {
            to->owner.swap(from->owner);
        } else if (kind == Kind::Move) {
            to->owner = std::move(from->owner);
        } else {
            to->owner = from->owner;
        }
        if (copiesType) [[unlikely]] {
            passType();
        }
    }

    [[gnu::noinline]] void passType() const {
        to->type = from->type;
        to->rowStarts = from->rowStarts;
    }
};

using Links = std::vector<Link>;

[[gnu::always_inline]] inline void passAll(const Links& links) {
    for (const Link& link : links) {
        link.pass();
    }
}

} // namespace opscope
