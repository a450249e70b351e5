#include "engine/readers/record_format.h"
#include "engine/streams/row_cursor.h"
#include "engine/streams/stage.h"

namespace opscope {
namespace {

std::int64_t readInteger(const Lane& lane, const Tensor& scalar) {
    return lane.decide(scalar.type.dtype == DType::Int64 ? *scalar.as<std::int64_t>() : *scalar.as<std::int32_t>());
}

/// Counts through the bounds of data.range, or through the numbers of the files of data.files.
template <class Number>
class CountingSource final : public Stage {
public:
    explicit CountingSource(const StageContext& context)
        : Stage(context), m_detail(context.detail()), m_bounds(context.planner.tensors(context.operands())) {
        setParts(context.newParts());
        parts()[0]->data = &m_element;
    }

    void close(Lane& /*lane*/) override {}

private:
    void start(Lane& lane, Pass /*pass*/) override {
        m_next = m_bounds.size() == 2 ? readInteger(lane, *m_bounds.front()) : m_detail.firstFile;
        m_stop = m_bounds.empty() ? m_next + m_detail.count : readInteger(lane, *m_bounds.back());
    }

    bool produce(Lane& /*lane*/) override {
        if (m_next >= m_stop) {
            return false;
        }
        m_element = static_cast<Number>(m_next++);
        return true;
    }

    const StageDetail& m_detail;
    std::vector<Tensor*> m_bounds;
    std::int64_t m_next = 0;
    std::int64_t m_stop = 0;
    Number m_element = 0;
};

class SlicesStage final : public Stage {
public:
    explicit SlicesStage(const StageContext& context)
        : Stage(context), m_rows(context.planner.tensors(context.operands()), context.newParts()) {
        setParts(context.newParts());
    }

    void close(Lane& /*lane*/) override {}

private:
    void start(Lane& /*lane*/, Pass /*pass*/) override { m_rows.begin(); }
    bool produce(Lane& /*lane*/) override { return m_rows.next(); }

    RowCursor m_rows;
};

class ReaderStage final : public Stage {
public:
    explicit ReaderStage(const StageContext& context)
        : Stage(context), m_detail(context.detail()), m_path(context.planner.tensors(context.operands())),
          m_readSite(context.planner.timed(context.planner.sites().part(site(), "read", SpanKind::Io), SpanKind::Io)) {
        setParts(context.newParts());
        m_hasKnownLength = parts()[0]->type.shape.isKnown();
    }

    void close(Lane& /*lane*/) override { m_reader.reset(); }

private:
    void start(Lane& lane, Pass /*pass*/) override {
        m_file = m_path.empty() ? m_detail.firstFile : readInteger(lane, *m_path[0]);
    }

    bool produce(Lane& lane) override {
        const std::span<const RecordPart> record = read(lane);
        for (std::size_t index = 0; index < record.size(); ++index) {
            parts()[index]->data = const_cast<void*>(record[index].data);
        }
        if (!m_hasKnownLength && !record.empty()) {
            parts()[0]->type.shape[0] = Dim{record[0].elements};
        }
        return !record.empty();
    }

    std::span<const RecordPart> read(Lane& lane) {
        const Tracer::Span span(lane.tracer(), m_readSite);
        try {
            if (!m_reader) {
                m_reader = m_detail.format->open(m_detail.files->at(static_cast<std::size_t>(m_file)));
                m_reader->stopOn(lane.stopToken());
            }
            return m_reader->next();
        } catch (const Error& error) {
            lane.throwIfStopped();
            throw RunError(lane.runtime().sites()[site()].node, error.problem());
        }
    }

    const StageDetail& m_detail;
    std::vector<Tensor*> m_path;
    SiteId m_readSite;
    bool m_hasKnownLength = true;
    std::int64_t m_file = 0;
    std::unique_ptr<RecordReader> m_reader;
};

} // namespace

std::unique_ptr<Stage> planSourceStage(const StageContext& context) {
    switch (context.node().op) {
    case OpCode::DataRange:
        return std::make_unique<CountingSource<std::int64_t>>(context);
    case OpCode::DataFiles:
        return std::make_unique<CountingSource<std::int32_t>>(context);
    case OpCode::DataSlices:
        return std::make_unique<SlicesStage>(context);
    default:
        return std::make_unique<ReaderStage>(context);
    }
}

} // namespace opscope
