#include "engine/frameworks/emit/script_writer.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::emit {
namespace {

class MapWriter {
public:
    MapWriter(ScriptWriter& writer, const Node& node) : m_writer(writer), m_node(node), m_context(writer.context()) {}

    void write() {
        if (m_writer.shape(m_node.inputs[0]).size(0) == 0) {
            withoutSlices();
            return;
        }
        switch (form()) {
        case MapForm::Sequential:
            m_context.uses(Framework::TensorFlow) ? mapFn() : laxMap();
            break;
        case MapForm::Vectorized:
            vectorized();
            break;
        default:
            pythonLoop();
        }
    }

private:
    MapForm form() const {
        // tf.vectorized_map makes tensors of control flow whose sizes XLA cannot know.
        const bool divergesUnderXla =
            m_context.uses(Framework::TensorFlow) && m_context.staging == Staging::Xla &&
            containsNode(m_node, [](const Node& inner) {
                return inner.op == OpCode::While || inner.op == OpCode::Scan || inner.op == OpCode::Cond;
            });
        return divergesUnderXla || (m_context.maps == MapForm::PythonLoop && m_context.isTraced()) ? MapForm::Sequential
                                                                                                   : m_context.maps;
    }

    bool isRagged(const ValueIds& values) const {
        return std::ranges::any_of(values, [this](ValueId value) { return m_writer.info(value).mayBeRagged; });
    }

    void withoutSlices() {
        Exprs empties;
        for (const ValueId output : m_node.outputs) {
            const Expr zeros = m_writer.zeros(m_writer.type(output));
            if (!m_writer.info(output).mayBeRagged) {
                empties.push_back(zeros);
            } else {
                empties.push_back(m_context.hasRaggedTensors() ? callOf({"tf.RaggedTensor.from_tensor"}, {zeros})
                                                               : listOf({}));
            }
        }
        m_writer.define(m_node, oneOrTuple(empties));
    }

    /// The maps that stand in for a mapspec have no drawn args.
    Function body(const Context& context) {
        const Block& block = m_node.bodies[0];
        const Exprs wholes = m_writer.tensors(m_node.inputs);
        return m_writer.function(m_writer.idOf(m_node) + "_body", context, [&](Names& parameters) {
            for (std::size_t index = 0; index < block.args.size(); ++index) {
                const std::string& whole = wholes[index].text;
                const std::string otherwise = whole.find_first_of("([") == std::string::npos ? whole + "_i" : "item";
                parameters.push_back(m_writer.bindName(block.args[index], m_writer.argName(m_node, index, otherwise)));
            }
            Exprs outputs = m_writer.block(block);
            // tf.vectorized_map fails on an output that was made outside its function.
            for (std::size_t index = 0;
                 context.isInVmap && context.uses(Framework::TensorFlow) && index < outputs.size(); ++index) {
                if (std::ranges::count(m_node.captures, block.outputs[index]) > 0 ||
                    !m_writer.variesBySlice(block.outputs[index])) {
                    outputs[index] = callOf({"tf.identity"}, {outputs[index]});
                }
            }
            return oneOrTuple(outputs);
        });
    }

    void pythonLoop() {
        const Function function = body(m_context);
        // The comprehension's variables would hide a function of the same name.
        if (std::ranges::count(function.parameters, function.stem) > 0) {
            m_writer.reserve(function.stem);
        }
        const Exprs wholes = m_writer.tensors(m_node.inputs);
        const Expr item = function.statements.empty()
                              ? function.result
                              : callOf(m_writer.declare(function), exprsOf(function.parameters));
        const Expr rows{fmt::format("[{} for {} in {}]", item.argument(), commas(function.parameters),
                                    (wholes.size() == 1 ? wholes[0] : callOf({"zip"}, wholes)).text)};
        if (m_node.outputs.size() == 1) {
            m_writer.define(m_node, unlessRagged(rows, m_node.outputs[0]));
            return;
        }
        const std::string results = m_writer.claim("results");
        m_writer.line(results + " = " + rows.text);
        const std::string result = m_writer.claim("result");
        const Names names = m_writer.bindOutputs(m_node);
        for (std::size_t index = 0; index < names.size(); ++index) {
            const Expr column{fmt::format("[{0}[{1}] for {0} in {2}]", result, index, results)};
            m_writer.line(names[index] + " = " + unlessRagged(column, m_node.outputs[index]).text);
        }
    }

    Expr unlessRagged(const Expr& rows, ValueId output) const {
        return m_writer.info(output).mayBeRagged ? rows : stacked(m_writer, rows, m_writer.type(output));
    }

    /// For the functions that give their body all slices as one argument.
    Exprs bodyAndInputs(const Context& context) {
        Function function = body(context);
        if (function.parameters.size() > 1) {
            const std::string slices = m_writer.claim(m_writer.idOf(m_node) + "_slices");
            function.statements.insert(function.statements.begin(), commas(function.parameters) + " = " + slices);
            function.parameters = {slices};
        }
        return {m_writer.callable(function), oneOrTuple(m_writer.tensors(m_node.inputs))};
    }

    Expr signatureOf(ValueId output) const {
        const TensorType& type = m_writer.type(output);
        // Without slices, only the signature can tell the shape of one.
        std::string_view pattern = mayHaveNoSlices() ? "tf.TensorSpec($shape, $dtype)" : "$dtype";
        if (m_writer.info(output).mayBeRagged) {
            pattern = "tf.RaggedTensorSpec($shape, $dtype, ragged_rank=0)";
        }
        return m_writer.spell(pattern, type.dtype, {{"$shape", sizesOf(type.shape.from(1))}});
    }

    bool mayHaveNoSlices() const { return !m_writer.shape(m_node.inputs[0])[0].isKnown(); }

    void mapFn() {
        Exprs arguments = bodyAndInputs(m_context);
        const auto dtypeOf = [this](ValueId value) { return m_writer.type(value).dtype; };
        if (isRagged(m_node.inputs) || isRagged(m_node.outputs) || mayHaveNoSlices() ||
            !std::ranges::equal(m_node.inputs, m_node.outputs, {}, dtypeOf, dtypeOf)) {
            Exprs signatures(m_node.outputs.size());
            std::ranges::transform(m_node.outputs, signatures.begin(), [this](ValueId v) { return signatureOf(v); });
            arguments.push_back({"fn_output_signature=" + oneOrTuple(signatures).argument()});
        }
        if (m_node.loop.parallel > 1 && m_context.isTraced()) {
            arguments.push_back({fmt::format("parallel_iterations={}", m_node.loop.parallel)});
        }
        m_writer.define(m_node, callOf({"tf.map_fn"}, arguments));
    }

    void laxMap() { m_writer.define(m_node, callOf({"lax.map"}, bodyAndInputs(m_context))); }

    void vectorized() {
        if (isRagged(m_node.inputs) || isRagged(m_node.outputs)) {
            m_writer.refuse(m_node, "its rows may differ in length, and a vectorized map needs one size for all");
        }
        Context inside = m_context;
        inside.isInVmap = true;
        const std::int64_t chunk = m_node.loop.chunk;
        if (m_context.uses(Framework::TensorFlow)) {
            m_writer.define(m_node, callOf({"tf.vectorized_map"}, bodyAndInputs(inside)));
        } else if (m_context.uses(Framework::Jax) && chunk > 0 && m_context.staging == Staging::Xla) {
            Exprs arguments = bodyAndInputs(inside);
            arguments.push_back({fmt::format("batch_size={}", chunk)});
            m_writer.define(m_node, callOf({"lax.map"}, arguments));
        } else {
            const bool isTorch = m_context.uses(Framework::Torch);
            Exprs arguments{m_writer.callable(body(inside))};
            if (isTorch && chunk > 0) {
                arguments.push_back({fmt::format("chunk_size={}", chunk)});
            }
            const Expr mapped = callOf({isTorch ? "torch.vmap" : "jax.vmap"}, arguments);
            m_writer.define(m_node, callOf(mapped, m_writer.tensors(m_node.inputs)));
        }
    }

    ScriptWriter& m_writer;
    const Node& m_node;
    Context m_context;
};

} // namespace

void writeMap(ScriptWriter& writer, const Node& node) {
    MapWriter(writer, node).write();
}

} // namespace opscope::emit
