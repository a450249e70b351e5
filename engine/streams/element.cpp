#include "engine/streams/element.h"

namespace opscope {

void lend(const Parts& from, const Parts& to) {
    for (std::size_t index = 0; index < from.size(); ++index) {
        to[index]->data = from[index]->data;
        if (!sameShape(to[index]->type.shape, from[index]->type.shape)) {
            to[index]->type.shape = from[index]->type.shape;
        }
    }
}

TensorCopier::TensorCopier(const Planner& planner, SiteId owner, Place place)
    : m_site(place == Place::Host ? KernelSite{} : planner.helperKernel(owner, "keep", place)), m_copy{.place = place} {
}

void* TensorCopier::copy(Lane& lane, const Tensor& from, BufferRef& buffer) {
    const std::int64_t bytes = from.type.bytes();
    m_copy.owner = std::move(buffer);
    lane.provide(m_copy, bytes);
    buffer = std::move(m_copy.owner);
    // On the host this is part of handing an element on, so overhead and no kernel.
    if (m_site.queue != nullptr) {
        m_site.copy(lane, m_copy.data, from.data, bytes);
    } else if (bytes > 0) {
        std::memcpy(m_copy.data, from.data, static_cast<std::size_t>(bytes));
    }
    return m_copy.data;
}

ElementKeeper::ElementKeeper(const StageContext& context, Parts from, std::span<const ValueId> values)
    : m_from(std::move(from)) {
    for (std::size_t index = 0; index < m_from.size(); ++index) {
        m_hasKnownShape.push_back(context.planner.values().shape(values[index]).isKnown());
        m_copiers.emplace_back(context.planner, context.node().site, m_from[index]->place);
    }
}

void ElementKeeper::keep(Lane& lane, Element& element) {
    keepShapes(element);
    for (std::size_t index = 0; index < m_from.size(); ++index) {
        keepData(lane, element, index);
    }
}

void ElementKeeper::keepShapes(Element& element) const {
    element.parts.resize(m_from.size());
    for (std::size_t index = 0; index < m_from.size(); ++index) {
        std::unique_ptr<Shape>& shape = element.parts[index].shape;
        if (shape) {
            *shape = m_from[index]->type.shape;
        } else if (!m_hasKnownShape[index]) {
            shape = std::make_unique<Shape>(m_from[index]->type.shape);
        }
    }
}

void ElementKeeper::keepData(Lane& lane, Element& element, std::size_t index) {
    const Tensor& from = *m_from[index];
    Element::Part& part = element.parts[index];
    if (from.owner) {
        part.owner = from.owner;
        part.data = from.data;
    } else {
        part.data = m_copiers[index].copy(lane, from, part.owner);
    }
}

ElementKeeper inputKeeper(const StageContext& context, const Stage& input) {
    return {context, input.parts(), context.node().inputs};
}

} // namespace opscope
