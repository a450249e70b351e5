#include "engine/frameworks/emit/calls.h"

#include "engine/devices/host_device.h"
#include "engine/frameworks/emit/loops.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::emit {
namespace {

/// Writes a host_call, spin or sleep as a function that the framework does not look into.
class HostWorkWriter {
public:
    HostWorkWriter(ScriptWriter& writer, const Node& node)
        : m_writer(writer), m_node(node), m_context(writer.context()), m_operands(node.inputs) {
        std::ranges::copy_if(node.captures, std::back_inserter(m_operands),
                             [&](ValueId value) { return !writer.number(value); });
    }

    void write() {
        if (m_context.uses(Framework::TensorFlow) && (m_context.isTraced() || m_node.op == OpCode::HostCall)) {
            pyFunction();
        } else if (m_context.isTraced()) {
            pureCallback();
        } else if (m_context.isInVmap) {
            m_writer.refuse(m_node, fmt::format("torch.vmap cannot run {} for each slice", opDef(m_node.op).name));
        } else if (m_node.op != OpCode::HostCall && m_context.staging == Staging::None) {
            m_writer.define(m_node, delay(m_writer.tensor(m_node.inputs[0])));
        } else {
            plainCall();
        }
    }

private:
    Expr delay(const Expr& value) const {
        return callOf({std::string(opDef(m_node.op).name)},
                      {value, {fmt::format("us={}", m_node.attributes.microseconds)}});
    }

    /// Its parameters are the operands. `convert` is applied to each of them, as a pattern.
    Function function(Framework library, std::string_view convert = "") {
        const Context host{&dialectOf(library), MapForm::PythonLoop, Staging::None, false,
                           std::string(kHostDeviceName)};
        const Exprs outside = m_writer.tensors(m_operands);
        return m_writer.function(m_writer.idOf(m_node) + "_on_host", host, [&](Names& parameters) {
            for (std::size_t index = 0; index < m_operands.size(); ++index) {
                const bool isArg = index < m_node.inputs.size();
                const std::string& name = parameters.emplace_back(
                    m_writer.claim(isArg ? m_writer.argName(m_node, index) : outside[index].text));
                if (!m_node.bodies.empty()) {
                    m_writer.bind(isArg ? m_node.bodies[0].args[index] : m_operands[index], {name});
                }
                if (!convert.empty()) {
                    m_writer.line(name + " = " + fillIn(convert, {{"$0", {name}}}).text);
                }
            }
            return m_node.bodies.empty() ? delay({parameters[0]}) : body();
        });
    }

    /// Sleeping and most ops let go of the interpreter's lock, so that does not stand in for the node's.
    Expr body() {
        if (!m_node.loop.lock) {
            return oneOrTuple(m_writer.block(m_node.bodies[0]));
        }
        Expr result{m_writer.claim("result")};
        m_writer.suite("with " + m_writer.module().lock() + ":",
                       [&] { assign(m_writer, {result.text}, m_writer.block(m_node.bodies[0])); });
        return result;
    }

    /// Assigns the call to the outputs, and then applies the pattern, if there is one, to each of them.
    void defineAndConvert(const Expr& call, std::string_view convert) {
        const auto converted = [&](const Expr& value, ValueId output) {
            return m_writer.spell(convert, m_writer.type(output).dtype,
                                  {{"$0", value}, {"$shape", sizesOf(m_writer.shape(output))}});
        };
        if (convert.empty() || m_node.outputs.size() == 1) {
            m_writer.define(m_node, convert.empty() ? call : converted(call, m_node.outputs[0]));
            return;
        }
        const Names names = m_writer.bindOutputs(m_node);
        assign(m_writer, names, {call});
        for (std::size_t index = 0; index < names.size(); ++index) {
            m_writer.line(names[index] + " = " + converted({names[index]}, m_node.outputs[index]).text);
        }
    }

    Exprs forEachOutput(std::string_view pattern) const {
        Exprs exprs;
        for (const ValueId output : m_node.outputs) {
            const TensorType& type = m_writer.type(output);
            exprs.push_back(m_writer.spell(pattern, type.dtype, {{"$shape", sizesOf(type.shape)}}));
        }
        return exprs;
    }

    void pyFunction() {
        if (m_context.staging == Staging::Xla) {
            m_writer.refuse(m_node, "XLA cannot compile tf.py_function");
        }
        const Expr body = m_writer.callable(function(Framework::TensorFlow));
        const Exprs dtypes = forEachOutput("$dtype");
        const Expr call = callOf({"tf.py_function"}, {body, listOf(m_writer.tensors(m_operands)),
                                                      dtypes.size() == 1 ? dtypes[0] : listOf(dtypes)});
        defineAndConvert(call, m_context.isTraced() ? "tf.ensure_shape($0, $shape)" : "");
    }

    void pureCallback() {
        if (!std::ranges::all_of(m_node.outputs, [this](ValueId output) { return m_writer.shape(output).isKnown(); })) {
            m_writer.refuse(m_node, "its size depends on data, and jax.pure_callback needs it in advance");
        }
        Exprs arguments{m_writer.callable(function(Framework::NumPy, m_node.bodies.empty() ? "" : "np.asarray($0)")),
                        oneOrTuple(forEachOutput("jax.ShapeDtypeStruct($shape, $dtype)"))};
        std::ranges::copy(m_writer.tensors(m_operands), std::back_inserter(arguments));
        if (m_context.isInVmap) {
            arguments.push_back({R"(vmap_method="sequential")"});
        }
        m_writer.define(m_node, callOf({"jax.pure_callback"}, arguments));
    }

    void plainCall() {
        const bool isJax = m_context.uses(Framework::Jax);
        const bool leavesDevice = m_context.device != kHostDeviceName;
        const Function body = isJax ? function(Framework::NumPy, "np.asarray($0)")
                                    : function(m_context.dialect->library, leavesDevice ? "$0.cpu()" : "");
        const Expr name =
            m_writer.declare(body, m_context.staging == Staging::TorchCompile ? "@torch.compiler.disable" : "");
        defineAndConvert(callOf(name, m_writer.tensors(m_operands)),
                         isJax ? "jnp.asarray($0)" : (leavesDevice ? "$0.to($device)" : ""));
    }

    ScriptWriter& m_writer;
    const Node& m_node;
    Context m_context;
    ValueIds m_operands;
};

void requireVectorizable(const ScriptWriter& writer, const Node& node) {
    const Context& context = writer.context();
    if (!context.isInVmap || !writer.variesBySlice(node.inputs[0])) {
        return;
    }
    if (context.uses(Framework::Torch)) {
        writer.refuse(node, "slices may take different branches, which torch.vmap cannot do");
    }
    if (context.uses(Framework::Jax) &&
        containsNode(node, [](const Node& inner) { return inner.op == OpCode::While; })) {
        writer.refuse(node, "vmap runs both branches on every slice, and the loop of the wrong one might never end");
    }
}

} // namespace

void writeBranches(ScriptWriter& writer, const Node& node, ValueId test, const Names& names,
                   const std::function<Exprs(const Block&)>& branch) {
    const Context context = writer.context();
    if (!context.isTraced() || context.staging == Staging::AutoGraph) {
        writer.suite("if " + writer.tensor(test).text + ":", [&] { assign(writer, names, branch(node.bodies[0])); });
        writer.suite("else:", [&] { assign(writer, names, branch(node.bodies[1])); });
        return;
    }
    Exprs arguments{writer.tensor(test)};
    for (const std::string_view role : {"_then", "_else"}) {
        const Block& body = node.bodies[arguments.size() - 1];
        arguments.push_back(writer.callable(writer.function(writer.idOf(node) + std::string(role), context,
                                                            [&](Names&) { return oneOrTuple(branch(body)); })));
    }
    assign(writer, names, {callOf({context.uses(Framework::Jax) ? "lax.cond" : "tf.cond"}, arguments)});
}

void writeCond(ScriptWriter& writer, const Node& node) {
    requireVectorizable(writer, node);
    writeBranches(writer, node, node.inputs[0], writer.bindOutputs(node),
                  [&](const Block& body) { return writer.block(body); });
}

void writeCall(ScriptWriter& writer, const Node& node) {
    const Block& body = node.bodies[0];
    if (body.nodes.empty() && body.outputs == body.args) {
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            writer.alias(node.outputs[index], node.inputs[index]);
        }
        return;
    }
    const Expr function = writer.declare(writer.function(node, body, writer.context()));
    writer.define(node, callOf(function, writer.tensors(node.inputs)));
}

void writeHostWork(ScriptWriter& writer, const Node& node) {
    HostWorkWriter(writer, node).write();
}

} // namespace opscope::emit
