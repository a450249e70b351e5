#include "engine/sweeps/packed_body.h"
#include "engine/check/file_sources.h"

#include "engine/streams/stage_detail.h"
#include "engine/sweeps/sweep_detail.h"

#include <stdexcept>
#include <tuple>
#include <unordered_map>

namespace opscope {
namespace {

enum class DetailKind : std::uint8_t { None, Plain, MapSpec, Stage };

template <class Stage>
auto plainFieldsOf(Stage& stage) {
    return std::tie(stage.inputParts, stage.count, stage.size, stage.shift, stage.cycle, stage.block, stage.parallel,
                    stage.seed, stage.isOrdered, stage.dropsRemainder, stage.hasState, stage.givesPaths,
                    stage.firstFile);
}

/// No pass makes a reader, so its site is the checker's in both processes.
std::shared_ptr<const RecordFormat> formatAt(const Program& program, SiteId site) {
    std::shared_ptr<const RecordFormat> format;
    forEachNode(program.graph.root, [&](const Node& node) {
        if (const auto* stage = dynamic_cast<const StageDetail*>(node.detail.get());
            stage != nullptr && node.site == site) {
            format = stage->format;
        }
    });
    if (!format) {
        throw std::logic_error("a worker process has checked the workload differently");
    }
    return format;
}

class Packer {
public:
    explicit Packer(const ValueTable& values) : m_values(values) {}

    PackedBody pack(const Node& mapspec) {
        const Block& body = mapspec.bodies[0];
        ValueIds args = body.args;
        args.insert(args.end(), mapspec.captures.begin(), mapspec.captures.end());
        block(args, body);
        return {m_structure.bytes(), m_attributes.bytes(), m_needsProgram};
    }

private:
    /// Values are numbered anew in the order of their first use, which also gives their types.
    void values(const ValueIds& list) {
        m_structure.put(list.size());
        for (const ValueId value : list) {
            const auto [entry, isNew] = m_numbers.try_emplace(value, static_cast<ValueId>(m_numbers.size()));
            m_structure.put(entry->second);
            if (isNew) {
                const ValueInfo& info = m_values[value];
                m_structure.put(info.mayBeRagged, info.type.dtype, info.type.rank());
                for (const Dim dim : info.type.shape) {
                    m_structure.put(dim.size, dim.symbol);
                }
            }
        }
    }

    void block(const ValueIds& args, const Block& body) {
        values(args);
        m_structure.put(body.nodes.size());
        for (const Node& each : body.nodes) {
            node(each);
        }
        values(body.outputs);
    }

    void node(const Node& node) {
        m_structure.put(node.op, node.site, node.constant != nullptr, node.bodies.size());
        m_attributes.put(node.attributes, node.loop);
        if (node.constant) {
            m_structure.putList(node.constant->bytes);
            m_structure.put(node.constant->isSwept);
        }
        for (const ValueIds* list : {&node.inputs, &node.captures, &node.outputs}) {
            values(*list);
        }
        for (const Block& body : node.bodies) {
            block(body.args, body);
        }
        detail(node.detail.get());
    }

    void detail(const NodeDetail* detail) {
        if (detail == nullptr) {
            m_structure.put(DetailKind::None);
            return;
        }
        if (const auto* mapspec = dynamic_cast<const SweepDetail*>(detail)) {
            m_structure.put(DetailKind::MapSpec);
            sweep(*mapspec);
        } else if (const auto* stageDetail = dynamic_cast<const StageDetail*>(detail)) {
            m_structure.put(DetailKind::Stage);
            stage(*stageDetail);
        } else if (typeid(*detail) == typeid(NodeDetail) || typeid(*detail) == typeid(FileSource)) {
            m_structure.put(DetailKind::Plain);
        } else {
            throw std::logic_error("a node's detail cannot be sent to a worker process");
        }
        m_structure.putText(detail->hostReason);
    }

    void sweep(const SweepDetail& sweep) {
        m_structure.put(sweep.executor, sweep.storage, sweep.workers, sweep.chunk, sweep.inputs.size());
        m_structure.putTexts(sweep.indices);
        for (const SweepInput& input : sweep.inputs) {
            m_structure.putText(input.name);
            m_structure.putList(input.indices);
        }
    }

    void stage(const StageDetail& stage) {
        std::apply([&](const auto&... fields) { m_structure.put(fields...); }, plainFieldsOf(stage));
        m_structure.putTexts(stage.files ? *stage.files : std::vector<std::string>());
        m_structure.put(stage.format != nullptr);
        m_needsProgram = m_needsProgram || stage.format != nullptr;
    }

    const ValueTable& m_values;
    std::unordered_map<ValueId, ValueId> m_numbers;
    WireWriter m_structure;
    WireWriter m_attributes;
    bool m_needsProgram = false;
};

class Unpacker {
public:
    Unpacker(PackedBody& packed, const Program* program)
        : m_structure(packed.structure), m_attributes(packed.attributes), m_program(program) {}

    Graph unpack() {
        m_graph.root = block();
        return std::move(m_graph);
    }

private:
    ValueIds values() {
        ValueIds list(m_structure.get<std::size_t>());
        for (ValueId& value : list) {
            value = m_structure.get<ValueId>();
            if (static_cast<std::size_t>(value) == m_graph.values.size()) {
                ValueInfo info;
                m_structure.getInto(info.mayBeRagged, info.type.dtype);
                for (auto axes = m_structure.get<int>(); axes > 0; --axes) {
                    info.type.shape.append(Dim{m_structure.get<std::int64_t>(), m_structure.get<Symbol>()});
                }
                m_graph.values.add(info);
            }
        }
        return list;
    }

    Block block() {
        Block body{.args = values()};
        body.nodes.resize(m_structure.get<std::size_t>());
        for (Node& each : body.nodes) {
            each = node();
        }
        body.outputs = values();
        return body;
    }

    Node node() {
        Node node;
        bool hasConstant = false;
        m_structure.getInto(node.op, node.site, hasConstant);
        node.bodies.resize(m_structure.get<std::size_t>());
        m_attributes.getInto(node.attributes, node.loop);
        if (hasConstant) {
            node.constant =
                std::make_shared<const Constant>(Constant{m_structure.getList<std::byte>(), m_structure.get<bool>()});
        }
        for (ValueIds* list : {&node.inputs, &node.captures, &node.outputs}) {
            *list = values();
        }
        for (Block& body : node.bodies) {
            body = block();
        }
        node.detail = detail(node.site);
        return node;
    }

    std::shared_ptr<const NodeDetail> detail(SiteId site) {
        std::shared_ptr<NodeDetail> detail;
        switch (m_structure.get<DetailKind>()) {
        case DetailKind::None:
            return nullptr;
        case DetailKind::Plain:
            detail = std::make_shared<NodeDetail>();
            break;
        case DetailKind::MapSpec:
            detail = sweep();
            break;
        case DetailKind::Stage:
            detail = stage(site);
            break;
        }
        detail->hostReason = m_structure.getText();
        return detail;
    }

    std::shared_ptr<SweepDetail> sweep() {
        auto sweep = std::make_shared<SweepDetail>();
        m_structure.getInto(sweep->executor, sweep->storage, sweep->workers, sweep->chunk);
        sweep->inputs.resize(m_structure.get<std::size_t>());
        sweep->indices = m_structure.getTexts();
        for (SweepInput& input : sweep->inputs) {
            input = {m_structure.getText(), m_structure.getList<int>()};
        }
        return sweep;
    }

    std::shared_ptr<StageDetail> stage(SiteId site) {
        auto stage = std::make_shared<StageDetail>();
        std::apply([&](auto&... fields) { m_structure.getInto(fields...); }, plainFieldsOf(*stage));
        stage->files = std::make_shared<const std::vector<std::string>>(m_structure.getTexts());
        if (m_structure.get<bool>()) {
            stage->format = formatAt(*m_program, site);
        }
        return stage;
    }

    WireReader m_structure;
    WireReader m_attributes;
    const Program* m_program;
    Graph m_graph;
};

} // namespace

PackedBody packBody(const Node& mapspec, const ValueTable& values) {
    return Packer(values).pack(mapspec);
}

Graph unpackBody(PackedBody& packed, const Program* program) {
    return Unpacker(packed, program).unpack();
}

void putSites(WireWriter& writer, const SiteTable& sites) {
    writer.put(sites.size());
    for (std::size_t index = 0; index < sites.size(); ++index) {
        const Site& site = sites[static_cast<SiteId>(index)];
        writer.putTexts({site.node, site.op, site.reason, site.source});
        writer.put(site.kind, site.isReported, site.isTimed);
        writer.putList(site.parts);
    }
}

SiteTable getSites(WireReader& reader) {
    SiteTable sites;
    for (auto left = reader.get<std::size_t>(); left > 0; --left) {
        const std::vector<std::string> texts = reader.getTexts();
        Site site{.node = texts.at(0), .op = texts.at(1), .reason = texts.at(2), .source = texts.at(3)};
        reader.getInto(site.kind, site.isReported, site.isTimed);
        site.parts = reader.getList<SiteId>();
        sites.add(std::move(site));
    }
    return sites;
}

} // namespace opscope
