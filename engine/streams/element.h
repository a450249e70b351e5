#pragma once

#include "engine/streams/stage.h"

namespace opscope {

/// An element that outlives the call that gave it. Any thread may read it, but its buffers belong to the lane that
/// kept it, so only that lane replaces or drops it, or any thread while that lane is idle.
struct Element {
    struct Part {
        BufferRef owner;
        void* data = nullptr;
        /// Only where it depends on data.
        std::unique_ptr<Shape> shape;
    };

    std::vector<Part> parts;

    /// Points the tensors at it, without a reference.
    void lend(const Parts& tensors) const {
        for (std::size_t index = 0; index < parts.size(); ++index) {
            tensors[index]->data = parts[index].data;
            if (parts[index].shape) {
                tensors[index]->type.shape = *parts[index].shape;
            }
        }
    }
};

/// Points the tensors of one stage at the element of another, without a reference.
void lend(const Parts& from, const Parts& to);

/// Copies a tensor whose memory is only borrowed.
class TensorCopier {
public:
    TensorCopier(const Planner& planner, SiteId owner, Place place);

    /// Writes to `buffer` if nothing else refers to that, and gives the copy's address.
    void* copy(Lane& lane, const Tensor& from, BufferRef& buffer);

private:
    KernelSite m_site;
    Tensor m_copy;
};

/// Keeps the elements that appear in some tensors: by a reference where they have a buffer, and else as a copy.
class ElementKeeper {
public:
    /// `values` give the parts' types.
    ElementKeeper(const StageContext& context, Parts from, std::span<const ValueId> values);

    void keep(Lane& lane, Element& element);
    /// The two halves of `keep`.
    void keepShapes(Element& element) const;
    void keepData(Lane& lane, Element& element, std::size_t index);

private:
    Parts m_from;
    std::vector<bool> m_hasKnownShape;
    std::vector<TensorCopier> m_copiers;
};

/// For the elements of the stage before that of the context.
ElementKeeper inputKeeper(const StageContext& context, const Stage& input);

} // namespace opscope
