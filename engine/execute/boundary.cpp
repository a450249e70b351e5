#include "engine/execute/boundary.h"

#include <algorithm>

namespace opscope {
namespace {

/// The path of the node that makes the value; empty for an arg.
std::string producerOf(ValueId value, const Block& block, const SiteTable& sites) {
    const auto found = std::ranges::find_if(
        block.nodes, [&](const Node& node) { return std::ranges::find(node.outputs, value) != node.outputs.end(); });
    return found == block.nodes.end() ? std::string() : sites[found->site].node;
}

} // namespace

Boundary::Boundary(Runtime& runtime, const Inputs& inputs, bool startsOnHost)
    : m_runtime(runtime), m_inputs(inputs), m_startsOnHost(startsOnHost) {
    for (const std::unique_ptr<DeviceQueue>& queue : runtime.queues()) {
        m_waitSites.push_back(addSite("", "sync", SpanKind::Sync, queue->place()));
    }
}

SiteId Boundary::addSite(std::string node, std::string op, SpanKind kind, Place place) {
    return m_runtime.sites().add({.node = std::move(node),
                                  .op = std::move(op),
                                  .kind = kind,
                                  .isReported = m_startsOnHost || kind == SpanKind::Sync,
                                  .isTimed = true,
                                  .placement = {.used = place}});
}

std::vector<void*> Boundary::connect(const Graph& graph, const Program& program) {
    std::vector<void*> inputs;
    for (std::size_t index = 0; index < graph.root.args.size(); ++index) {
        const Tensor& host = *m_inputs.plan.outputs()[index];
        const Place place = graph.values[graph.root.args[index]].place;
        if (place != Place::Host && !m_resident.contains(index)) {
            const std::string node = producerOf(program.sources.outputs[index], program.sources, program.sites);
            Resident& resident =
                m_resident[index] = {&host, {.place = place}, addSite(node, "upload", SpanKind::Transfer, place)};
            m_runtime.lane(0).provide(resident.device, host.type.bytes());
            m_runtime.queue(place).uploadUntimed(resident.device.data, host.data, host.type.bytes());
        }
        inputs.push_back(place == Place::Host ? host.data : m_resident[index].device.data);
    }
    for (std::size_t index = 0; index < graph.root.outputs.size(); ++index) {
        const Place place = graph.values[graph.root.outputs[index]].place;
        if (place != Place::Host && !m_downloadSites.contains(index)) {
            const std::string node = producerOf(program.graph.root.outputs[index], program.graph.root, program.sites);
            m_downloadSites[index] = addSite(node, "download", SpanKind::Transfer, place);
        }
    }
    m_hostOutputs.resize(graph.root.outputs.size());
    return inputs;
}

void Boundary::enter() {
    if (!m_startsOnHost) {
        return;
    }
    for (const auto& [index, resident] : m_resident) {
        m_runtime.queue(resident.device.place)
            .upload(m_runtime.lane(0), resident.uploadSite, resident.device.data, resident.host->data,
                    resident.host->type.bytes());
    }
}

void Boundary::leave(const Plan& plan) {
    Lane& lane = m_runtime.lane(0);
    for (std::size_t index = 0; m_startsOnHost && index < plan.outputs().size(); ++index) {
        const Tensor& output = *plan.outputs()[index];
        if (output.place != Place::Host) {
            lane.provide(m_hostOutputs[index], output.type.bytes());
            m_runtime.queue(output.place)
                .download(lane, m_downloadSites[index], m_hostOutputs[index].data, output.data, output.type.bytes());
        }
    }
    for (std::size_t index = 0; index < m_waitSites.size(); ++index) {
        m_runtime.queues()[index]->wait(lane, m_waitSites[index]);
    }
}

std::vector<OutputView> Boundary::outputs(const Plan& plan) {
    std::vector<OutputView> views;
    m_readBack.resize(plan.outputs().size());
    for (const Tensor* output : plan.outputs()) {
        const std::size_t index = views.size();
        OutputView& view = views.emplace_back(OutputView{output->type, output->data, {}});
        if (output->place != Place::Host && m_startsOnHost) {
            view.data = m_hostOutputs[index].data;
        } else if (output->place != Place::Host) {
            std::vector<std::int64_t>& words = m_readBack[index];
            words.resize(static_cast<std::size_t>(output->type.bytes()) / sizeof(std::int64_t) + 1);
            m_runtime.queue(output->place).downloadUntimed(words.data(), output->data, output->type.bytes());
            view.data = words.data();
        }
        if (output->rowStarts) {
            const std::vector<std::int64_t>& starts = *output->rowStarts;
            std::transform(starts.begin() + 1, starts.end(), starts.begin(), std::back_inserter(view.rowLengths),
                           std::minus<>());
        }
    }
    return views;
}

std::int64_t Boundary::residentBytes() const {
    std::int64_t bytes = 0;
    for (const auto& [index, resident] : m_resident) {
        bytes += resident.host->type.bytes();
    }
    return bytes;
}

} // namespace opscope
