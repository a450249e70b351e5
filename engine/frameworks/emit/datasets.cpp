#include "engine/frameworks/emit/calls.h"
#include "engine/frameworks/emit/loops.h"
#include "engine/frameworks/emit/reader_datasets.h"
#include "engine/streams/stage_detail.h"

#include <fmt/core.h>

#include <algorithm>

// All parts of a stream's elements are bound to the name of its dataset.
namespace opscope::emit {
namespace {

/// tf.data traces every function that it is given.
Context insideDataset(Context context) {
    context.staging = context.staging == Staging::None ? Staging::Graph : context.staging;
    context.maps = MapForm::Sequential;
    return context;
}

Expr datasetOf(ScriptWriter& writer, const Block& stages) {
    writer.nodes(stages.nodes);
    return writer.tensor(stages.outputs[0]);
}

class StageWriter {
public:
    StageWriter(ScriptWriter& writer, const Node& node)
        : m_writer(writer), m_node(node), m_detail(node.detailAs<StageDetail>()) {}

    void write() {
        followPaths();
        // Each sink has its own copy of a stream, but they share one dataset, as they would if a person wrote them.
        std::optional<Expr> dataset = m_writer.knownStream(m_node.site);
        if (!dataset) {
            dataset = Expr{m_node.op == OpCode::DataChoose ? choose() : assignStage()};
            m_writer.rememberStream(m_node.site, dataset->text);
        }
        for (const ValueId part : m_node.outputs) {
            m_writer.bind(part, *dataset);
        }
    }

private:
    /// A path in a stream can only have come from the data.files before it.
    void followPaths() {
        Names files;
        if (m_node.op == OpCode::DataFiles || (m_detail.format && m_node.inputs.empty())) {
            const auto first = m_detail.files->begin() + m_detail.firstFile;
            files.assign(first, first + m_detail.count);
        }
        forEachOperand(m_node, [&](ValueId operand) {
            std::ranges::copy(m_writer.pathsOf()[operand], std::back_inserter(files));
        });
        std::ranges::sort(files);
        files.erase(std::ranges::unique(files).begin(), files.end());
        for (const ValueIds* values : {&m_node.outputs, m_node.bodies.empty() ? nullptr : &m_node.bodies[0].args}) {
            for (const ValueId value : values != nullptr ? *values : ValueIds()) {
                m_writer.pathsOf()[value] = files;
            }
        }
        m_files = std::move(files);
    }

    std::string choose() {
        std::string name = m_writer.claim(m_writer.idOf(m_node));
        writeBranches(m_writer, m_node, m_node.inputs[0], {name},
                      [&](const Block& branch) { return Exprs{datasetOf(m_writer, branch)}; });
        return name;
    }

    std::string assignStage() {
        const Expr dataset =
            m_detail.inputParts == 0 ? source() : Expr{m_writer.tensor(m_node.inputs[0]).text + method()};
        std::string name = m_writer.claim(m_writer.idOf(m_node));
        m_writer.line(name + " = " + dataset.text);
        return name;
    }

    Expr source() {
        Exprs arguments;
        switch (m_node.op) {
        case OpCode::DataRange:
            for (const ValueId bound : m_node.inputs) {
                const bool needsCast = !m_writer.number(bound) && m_writer.type(bound).dtype != DType::Int64;
                arguments.push_back(
                    fillIn(needsCast ? "tf.cast($0, tf.int64)" : "$0", {{"$0", m_writer.numberOrTensor(bound)}}));
            }
            return callOf({"tf.data.Dataset.range"}, arguments);
        case OpCode::DataSlices:
            return callOf({"tf.data.Dataset.from_tensor_slices"}, {oneOrTuple(m_writer.tensors(m_node.inputs))});
        case OpCode::DataFiles:
            std::ranges::transform(m_files, std::back_inserter(arguments), stringOf);
            return callOf({"tf.data.Dataset.from_tensor_slices"}, {listOf(arguments)});
        default:
            if (m_files.empty()) {
                m_writer.refuse(m_node, "its files are known only as the workload runs, so their format is not");
            }
            return readerDataset(m_writer, m_node,
                                 m_node.inputs.empty() ? stringOf(m_files[0]) : m_writer.tensor(m_node.inputs[0]),
                                 m_files);
        }
    }

    std::string method() {
        switch (m_node.op) {
        case OpCode::DataMap:
            return fmt::format(".map({}{})", body(), threadKeywords(m_detail.parallel));
        case OpCode::DataFilter:
            return fmt::format(".filter({})", body());
        case OpCode::DataFlatMap:
            return fmt::format(".flat_map({})", body());
        case OpCode::DataInterleave:
            return fmt::format(".interleave({}, cycle_length={}, block_length={}{})", body(), m_detail.cycle,
                               m_detail.block, threadKeywords(std::min(m_detail.parallel, m_detail.cycle)));
        case OpCode::DataBatch:
            return fmt::format(".batch({}{})", m_detail.size, m_detail.dropsRemainder ? ", drop_remainder=True" : "");
        case OpCode::DataWindow:
            return fmt::format(".window({0}, shift={1}).flat_map(lambda {2}.batch({0}, drop_remainder=True))",
                               m_detail.size, m_detail.shift,
                               m_detail.inputParts == 1 ? "window: window" : "*parts: tf.data.Dataset.zip(parts)");
        case OpCode::DataShuffle:
            return fmt::format(".shuffle({}, seed={}{})", m_detail.size, static_cast<std::int64_t>(m_detail.seed),
                               m_detail.hasState ? "" : ", reshuffle_each_iteration=False");
        case OpCode::DataTake:
            return fmt::format(".take({})", m_detail.count);
        case OpCode::DataSkip:
            return fmt::format(".skip({})", m_detail.count);
        case OpCode::DataRepeat:
            return m_detail.count == kNoEnd ? ".repeat()" : fmt::format(".repeat({})", m_detail.count);
        case OpCode::DataPrefetch:
            return fmt::format(".prefetch({})", m_detail.size);
        default:
            return m_node.op == OpCode::DataCache ? ".cache()" : ".unbatch()";
        }
    }

    std::string threadKeywords(std::int64_t parallel) const {
        if (parallel == 1) {
            return "";
        }
        return fmt::format(", num_parallel_calls={}{}",
                           parallel == kTunedParallel ? "tf.data.AUTOTUNE" : std::to_string(parallel),
                           m_detail.isOrdered ? "" : ", deterministic=False");
    }

    std::string body() {
        const Block& block = m_node.bodies[0];
        Function function = m_writer.function(m_node, block, insideDataset(m_writer.context()));
        if (m_node.op == OpCode::DataFlatMap || m_node.op == OpCode::DataInterleave) {
            function.result.text = function.result.text.substr(0, function.result.text.find(','));
            function.result.precedence = Precedence::Atom;
            // The last stage needs no name.
            const std::string start = function.result.text + " = ";
            if (!function.statements.empty() && function.statements.back().starts_with(start)) {
                function.result.text = function.statements.back().substr(start.size());
                function.statements.pop_back();
            }
        }
        return m_writer.callable(function).text;
    }

    ScriptWriter& m_writer;
    const Node& m_node;
    const StageDetail& m_detail;
    Names m_files;
};

void reduce(ScriptWriter& writer, const Node& node, const Expr& dataset) {
    const Block& body = node.bodies[1];
    if (writer.context().isTraced()) {
        const Expr step = writer.callable(stepOnTuples(writer, node, insideDataset(writer.context()), oneOrTuple));
        writer.define(node, callOf({dataset.text + ".reduce"}, {oneOrTuple(writer.tensors(node.inputs)), step}));
        return;
    }
    const Names carried = startCarried(writer, node);
    Names parts;
    for (std::size_t index = carried.size(); index < body.args.size(); ++index) {
        parts.push_back(writer.bindName(body.args[index], writer.argName(node, index)));
    }
    writer.suite(fmt::format("for {} in {}:", commas(parts), dataset.text),
                 [&] { assign(writer, carried, writer.block(body)); });
    endCarried(writer, node, carried);
}

/// In a graph, all elements are taken as one batch.
void collectInGraph(ScriptWriter& writer, const Node& node, const Expr& dataset) {
    Exprs empties;
    for (const ValueId output : node.outputs) {
        if (writer.info(output).mayBeRagged) {
            writer.define(node, {dataset.text + ".ragged_batch(2**62).get_single_element()"});
            return;
        }
        empties.push_back(writer.zeros(writer.type(output)));
    }
    // The take keeps tf.data from fusing a map with this batch, which would never end.
    writer.define(node, callOf({"first_batch"}, {{dataset.text + ".take(2**62).batch(2**62)"}, oneOrTuple(empties)}));
}

void collectInPython(ScriptWriter& writer, const Node& node, const Expr& dataset) {
    const auto stackedUnlessRagged = [&](const Expr& rows, ValueId output) {
        if (!writer.info(output).mayBeRagged) {
            return stacked(writer, rows, writer.type(output));
        }
        return writer.context().hasRaggedTensors() ? callOf({"tf.ragged.stack"}, {rows}) : rows;
    };
    if (node.outputs.size() == 1) {
        writer.define(node, stackedUnlessRagged(callOf({"list"}, {dataset}), node.outputs[0]));
        return;
    }
    const std::string elements = writer.claim("elements");
    const std::string element = writer.claim("element");
    writer.line(fmt::format("{} = list({})", elements, dataset.text));
    const Names names = writer.bindOutputs(node);
    for (std::size_t index = 0; index < names.size(); ++index) {
        const Expr rows{fmt::format("[{0}[{1}] for {0} in {2}]", element, index, elements)};
        writer.line(names[index] + " = " + stackedUnlessRagged(rows, node.outputs[index]).text);
    }
}

} // namespace

void writeStage(ScriptWriter& writer, const Node& node) {
    StageWriter(writer, node).write();
}

void writeSink(ScriptWriter& writer, const Node& node) {
    const Context context = writer.context();
    if (!context.uses(Framework::TensorFlow)) {
        writer.refuse(
            node, fmt::format("{} has no streams; TensorFlow has, in tf.data", infoOf(writer.way().framework).title));
    }
    if (context.staging == Staging::Xla || context.isInVmap) {
        writer.refuse(node, context.staging == Staging::Xla ? "XLA cannot compile tf.data"
                                                            : "tf.vectorized_map cannot give each slice a dataset");
    }
    const Expr dataset = datasetOf(writer, node.bodies[0]);
    if (node.op == OpCode::DataReduce) {
        reduce(writer, node, dataset);
    } else if (context.isTraced()) {
        collectInGraph(writer, node, dataset);
    } else {
        collectInPython(writer, node, dataset);
    }
}

} // namespace opscope::emit
