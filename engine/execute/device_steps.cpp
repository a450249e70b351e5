#include "engine/execute/checked_op_step.h"
#include "kernels/device/device_ops.h"
#include "kernels/host/row_moves.h"
#include "kernels/ops/shape_rules.h"

#include <algorithm>

namespace opscope {
namespace {

class DeviceOpStep final : public CheckedOpStep {
public:
    DeviceOpStep(Planner& planner, const NodeContext& context)
        : CheckedOpStep(planner, context), m_site(planner.kernelSite(site(), context.node.place)),
          m_queue(*m_site.queue) {
        // Compiling belongs to set-up, and cannot happen during a capture.
        if (hasKnownShapes(context.node, planner.values())) {
            prepareKernels(call(), 0);
        }
    }

private:
    void prepare(Lane& /*lane*/, const OpCall& call) override {
        std::int64_t firstRow = 0;
        if (call.op == OpCode::Slice) {
            const std::int64_t rows = call.input(0).shape.size(call.attributes.axis);
            firstRow = sliceLength(rows, 0, readCount(input(1)));
        }
        prepareKernels(call, firstRow);
    }

    void prepareKernels(const OpCall& call, std::int64_t firstRow) {
        m_library = m_queue.accelerator().libraryCall(call);
        if (!m_library) {
            m_program = m_queue.prepare(device::planOp(call, m_queue.traits(), firstRow), site());
        }
    }

    void launch(Lane& lane, std::vector<const void*>& inputs, void* output) override {
        if (m_library) {
            m_queue.launch(lane, m_site, [&](const WorkLabel& label) { m_library(label, inputs.data(), output); });
            return;
        }
        m_buffers.clear();
        for (const void* data : std::span(inputs).first(call().op == OpCode::Slice ? 1 : inputs.size())) {
            m_buffers.push_back(const_cast<void*>(data));
        }
        m_buffers.push_back(output);
        m_queue.run(lane, m_site, m_program, m_buffers);
    }

    KernelSite m_site;
    DeviceQueue& m_queue;
    LibraryCall m_library;
    DeviceQueue::Program m_program;
    std::vector<void*> m_buffers;
};

/// The host has the flags, as it needs the size of the result. It lists the rows to keep, and the device takes them.
class DeviceMaskStep final : public CheckedOpStep {
public:
    DeviceMaskStep(Planner& planner, const NodeContext& context)
        : CheckedOpStep(planner, context), m_site(planner.kernelSite(site(), context.node.place)),
          m_listSite(planner.helperKernel(site(), "partition", Place::Host)),
          m_uploadSite(planner.transferSite(site(), "upload", context.node.place)), m_hostRows(planner.temporary({})),
          m_rows(planner.temporary({}, context.node.place)) {}

private:
    void prepare(Lane& /*lane*/, const OpCall& call) override {
        m_program = m_site.queue->prepare(device::planTake(call, m_site.queue->traits()), site());
    }

    void launch(Lane& lane, std::vector<const void*>& inputs, void* output) override {
        const std::int64_t count = input(1).rowCount();
        const std::int64_t keptBytes = call().output.shape.size(call().attributes.axis) * elementBytes(DType::Int64);
        lane.provide(m_hostRows, count * elementBytes(DType::Int64));
        lane.launch(m_listSite.kernel,
                    [&] { host::partitionRows(input(1).as<std::uint8_t>(), count, m_hostRows.as<std::int64_t>()); });
        lane.provide(m_rows, keptBytes);
        m_site.queue->upload(lane, m_uploadSite, m_rows.data, m_hostRows.data, keptBytes);
        m_site.queue->run(lane, m_site, m_program, std::array{const_cast<void*>(inputs[0]), m_rows.data, output});
    }

    KernelSite m_site;
    KernelSite m_listSite;
    SiteId m_uploadSite;
    Tensor& m_hostRows;
    Tensor& m_rows;
    DeviceQueue::Program m_program;
};

/// An upload, which the host does not wait for, or a download, which it does.
class CopyStep final : public Step {
public:
    CopyStep(Planner& planner, const Node& node)
        : Step(planner.timed(node.site, SpanKind::Transfer)), m_from(planner.tensor(node.inputs[0])),
          m_to(planner.tensor(node.outputs[0])), m_isUpload(m_from.place == Place::Host),
          m_queue(planner.runtime().queue(m_isUpload ? m_to.place : m_from.place)),
          m_waitSite(m_isUpload ? site() : planner.waitSite(site(), m_from.place)) {}

    void run(Lane& lane) override {
        m_to.type = m_from.type;
        m_to.rowStarts = m_from.rowStarts;
        const std::int64_t bytes = m_from.type.bytes();
        lane.provide(m_to, bytes);
        if (m_isUpload) {
            m_queue.upload(lane, site(), m_to.data, m_from.data, bytes);
        } else if (bytes > 0) {
            m_queue.download(lane, site(), m_to.data, m_from.data, bytes);
            m_queue.wait(lane, m_waitSite);
        }
    }

private:
    const Tensor& m_from;
    Tensor& m_to;
    bool m_isUpload;
    DeviceQueue& m_queue;
    SiteId m_waitSite;
};

} // namespace

std::unique_ptr<Step> planDeviceOp(Planner& planner, const NodeContext& context) {
    if (context.node.op == OpCode::Mask) {
        return std::make_unique<DeviceMaskStep>(planner, context);
    }
    return std::make_unique<DeviceOpStep>(planner, context);
}

std::unique_ptr<Step> planCopy(Planner& planner, const NodeContext& context) {
    return std::make_unique<CopyStep>(planner, context.node);
}

} // namespace opscope
