#include "engine/execute/row_sorter.h"

#include "kernels/device/device_ops.h"
#include "kernels/host/row_moves.h"

namespace opscope {
namespace {

void moveRows(Lane& lane, const KernelSite& site, const host::RowMove& move) {
    if (site.queue == nullptr) {
        lane.launch(site.kernel, [&] { host::moveRows(move); });
        return;
    }
    using enum device::RowIndexing;
    const device::RowIndexing indexing = move.toRows == nullptr ? Gather : move.fromRows == nullptr ? Scatter : Both;
    const auto buffer = [&](const void* data) { return data != nullptr ? const_cast<void*>(data) : move.to; };
    DeviceQueue& queue = *site.queue;
    queue.run(lane, site,
              queue.prepare(device::planRowMoves(indexing, move.count, move.rowBytes, queue.traits()), site.kernel),
              std::array{buffer(move.from), buffer(move.fromRows), buffer(move.toRows), move.to});
}

} // namespace

RowSorter::RowSorter(Planner& planner, const Node& node)
    : m_partitionSite(planner.helperKernel(node.site, "partition", Place::Host)),
      m_gatherSite(planner.helperKernel(node.site, "gather_rows", node.place)),
      m_scatterSite(planner.helperKernel(node.site, "scatter_rows", node.place)),
      m_uploadSite(node.place == Place::Host ? node.site : planner.transferSite(node.site, "upload", node.place)),
      m_hostOrder(planner.temporary({DType::Int64, {0}})),
      m_order(node.place == Place::Host ? m_hostOrder : planner.temporary(m_hostOrder.type, node.place)) {}

std::int64_t RowSorter::partition(Lane& lane, const Tensor& flags) {
    const std::int64_t count = flags.rowCount();
    shapeLike(lane, m_hostOrder, m_hostOrder, count);
    std::int64_t chosen = 0;
    lane.launch(m_partitionSite.kernel,
                [&] { chosen = host::partitionRows(flags.as<std::uint8_t>(), count, m_hostOrder.as<std::int64_t>()); });
    // While every row goes on, nothing moves, and the device has no use for the order.
    if (m_gatherSite.queue != nullptr && chosen < count) {
        shapeLike(lane, m_order, m_hostOrder, count);
        m_gatherSite.queue->upload(lane, m_uploadSite, m_order.data, m_hostOrder.data, m_order.type.bytes());
    }
    return lane.decide(chosen);
}

void RowSorter::gather(Lane& lane, const Tensor& from, RowList rows, Tensor& to) const {
    const BufferRef keptAlive = from.owner; // NOLINT(performance-unnecessary-copy-initialization)
    const void* source = from.data;
    shapeLike(lane, to, from, rows.count);
    moveRows(lane, m_gatherSite, {source, rows.rows, to.data, nullptr, rows.count, to.rowBytes()});
}

void RowSorter::move(Lane& lane, const Tensor& from, RowList rows, const Tensor& to, const std::int64_t* toRows) const {
    moveRows(lane, m_scatterSite, {from.data, rows.rows, to.data, toRows, rows.count, from.rowBytes()});
}

void RowSorter::shapeLike(Lane& lane, Tensor& tensor, const Tensor& model, std::int64_t count) {
    tensor.type = model.type;
    tensor.type.shape[0] = Dim{count};
    lane.provide(tensor, tensor.type.bytes());
}

} // namespace opscope
