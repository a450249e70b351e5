#include "engine/frameworks/emit/script_writer.h"

#include "engine/devices/host_device.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "engine/frameworks/emit/slice_dependence.h"
#include "engine/workload/source_text.h"
#include "kernels/ops/op_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace opscope::emit {
namespace {

constexpr std::size_t kLongestInlined = 90;

/// Whether the sizes of the node's results depend on the values that it is given.
bool makesUnknownSize(const Node& node, const ValueTable& values) {
    const auto differ = [&](const ValueIds& a, const ValueIds& b, std::size_t count) {
        return !std::equal(a.begin(), a.begin() + static_cast<std::ptrdiff_t>(count), b.begin(),
                           [&](ValueId x, ValueId y) { return sameShape(values.shape(x), values.shape(y)); });
    };
    switch (node.op) {
    case OpCode::Mask:
    case OpCode::Slice:
    case OpCode::Arange:
        return !values.shape(node.outputs[0])[0].isKnown();
    case OpCode::While:
    case OpCode::Scan:
        return differ(node.bodies.back().args, node.bodies.back().outputs, node.loop.carried);
    case OpCode::Cond:
        return differ(node.bodies[0].outputs, node.bodies[1].outputs, node.outputs.size());
    default:
        return false;
    }
}

} // namespace

bool Context::isTraced() const {
    return !uses(Framework::Torch) && (staging != Staging::None || isInVmap);
}

Lines definitionOf(const std::string& name, const Function& function, const std::string& decorator) {
    Lines lines = decorator.empty() ? Lines() : Lines{decorator};
    lines.push_back(fmt::format("def {}({}):", name, commas(function.parameters)));
    for (const std::string& statement : function.statements) {
        lines.push_back(statement.empty() ? "" : "    " + statement);
    }
    lines.push_back("    return " + function.result.text);
    return lines;
}

ScriptWriter::ScriptWriter(const Program& program, const Way& way, const ScriptTarget& target)
    : m_program(program), m_way(way), m_target(target),
      m_frames{{Context{&dialectOf(way.framework), way.maps, way.staging, false, target.device}}},
      m_varying(valuesThatVaryBySlice(program.graph.root)) {
    findValuesToInline(program.graph.root);
}

/// A formula stays one expression, and the last node of a body goes into its `return`.
void ScriptWriter::findValuesToInline(const Block& block) {
    std::unordered_map<ValueId, std::vector<const Node*>> readers;
    for (const Node& node : block.nodes) {
        for (const ValueId input : node.inputs) {
            readers[input].push_back(&node);
        }
        for (const ValueId captured : node.captures) {
            readers[captured].insert(readers[captured].end(), 2, &node);
        }
        std::ranges::for_each(node.bodies, [this](const Block& body) { findValuesToInline(body); });
    }
    for (const ValueId output : block.outputs) {
        readers[output].push_back(nullptr);
    }
    for (const Node& node : block.nodes) {
        if (node.outputs.size() != 1 || readers[node.outputs[0]].size() != 1) {
            continue;
        }
        const Site& site = m_program.sites[node.site];
        const Node* reader = readers[node.outputs[0]][0];
        if (reader == nullptr ? site.requestedDevice.empty()
                              : m_program.sites[reader->site].node == site.node && reader->bodies.empty()) {
            m_inlined.insert(node.outputs[0]);
        }
    }
}

std::string ScriptWriter::idOf(const Node& node) const {
    const std::string& path = m_program.sites[node.site].node;
    return path.substr(path.rfind('/') + 1);
}

std::string ScriptWriter::argName(const Node& node, std::size_t index, const std::string& otherwise) const {
    const DrawnNode* drawn = findNode(*m_program.workload, m_program.sites[node.site].node);
    const bool hasName = drawn != nullptr && !drawn->bodies.empty() && index < drawn->bodies[0].args.size();
    return hasName ? drawn->bodies[0].args[index] : otherwise;
}

bool ScriptWriter::isPartOf(const Node& node, std::string_view op) const {
    const DrawnNode* drawn = findNode(*m_program.workload, m_program.sites[node.site].node);
    return drawn != nullptr && drawn->op == op;
}

void ScriptWriter::refuse(const Node& node, const std::string& why) const {
    throw Unavailable(m_program.sites[node.site].node, why);
}

Exprs ScriptWriter::block(const Block& block) {
    nodes(block.nodes);
    return tensors(block.outputs);
}

void ScriptWriter::nodes(std::span<const Node> nodes) {
    while (!nodes.empty()) {
        const std::string device = deviceOf(nodes.front());
        const auto end = std::ranges::find_if(nodes, [&](const Node& each) { return deviceOf(each) != device; });
        const std::span<const Node> run(nodes.begin(), end);
        if (device == context().device) {
            std::ranges::for_each(run, [this](const Node& each) { node(each); });
        } else {
            onDevice(device, run);
        }
        nodes = nodes.subspan(run.size());
    }
}

std::string ScriptWriter::deviceOf(const Node& node) const {
    const std::string& asked = m_program.sites[node.site].requestedDevice;
    // Streams, and the bodies of their stages, are the host's in every framework.
    if (asked.empty() || node.op == OpCode::Const || node.op == OpCode::StreamState ||
        opDef(node.op).kind == OpKind::Stage) {
        return context().device;
    }
    if (asked == "gpu") {
        return m_target.device == kHostDeviceName ? "cuda:0" : m_target.device;
    }
    return asked;
}

void ScriptWriter::onDevice(const std::string& device, std::span<const Node> nodes) {
    if (!context().uses(Framework::TensorFlow) || device.starts_with("opencl")) {
        refuse(nodes.front(), fmt::format("it asks for {}, and a script of {} stays on {}",
                                          m_program.sites[nodes.front().site].requestedDevice,
                                          infoOf(m_way.framework).title, context().device));
    }
    const std::string name = device == kHostDeviceName ? "/CPU:0" : "/GPU" + device.substr(device.find(':'));
    const std::string outer = std::exchange(m_frames.back().context.device, device);
    suite(fmt::format("with tf.device({}):", stringOf(name).text), [&] { this->nodes(nodes); });
    m_frames.back().context.device = outer;
}

void ScriptWriter::requireFixedSizes(const Node& node) const {
    if (!makesUnknownSize(node, m_program.graph.values)) {
        return;
    }
    if (context().staging == Staging::Xla) {
        refuse(node, "its size depends on data, and XLA needs every size in advance");
    }
    const bool varies = std::ranges::any_of(node.outputs, [this](ValueId output) { return variesBySlice(output); });
    if (context().isInVmap && (varies || context().uses(Framework::Jax))) {
        refuse(node, "its size depends on data, and a vectorized map needs one size for all slices");
    }
}

void ScriptWriter::node(const Node& node) {
    using enum OpCode;
    using Write = void (*)(ScriptWriter&, const Node&);
    static const std::map<OpCode, Write> kWriters{
        {Const, writeSource},
        {Fill, writeSource},
        {Uniform, writeSource},
        {Map, writeMap},
        {While, writeWhile},
        {Scan, writeScan},
        {Cond, writeCond},
        {Call, writeCall},
        {HostCall, writeHostWork},
        {Spin, writeHostWork},
        {Sleep, writeHostWork},
        {DataCollect, writeSink},
        {DataReduce, writeSink},
        {DataChoose, writeStage},
        {InsertAxes, writeBatchOp},
        {MergeBatch, writeBatchOp},
        {SplitBatch, writeBatchOp},
        {Expand, writeBatchOp},
        {BatchShape, writeBatchOp},
        {BatchedMap, writeBatchOp},
        {BatchedWhile, writeBatchOp},
        {BatchedCond, writeBatchOp},
    };
    requireFixedSizes(node);
    if (node.op == MapSpec) {
        refuse(node, m_way.framework == Framework::PipeFunc
                         ? "pipefunc takes a mapspec only at the top level, and only in Pipeline.map"
                         : fmt::format("{} has neither the index notation nor the executors of a mapspec; pipefunc has",
                                       infoOf(m_way.framework).title));
    }
    if (node.op == StreamState) {
        bindNumber(node.outputs[0], {"0"});
    } else if (const auto found = kWriters.find(node.op); found != kWriters.end()) {
        found->second(*this, node);
    } else {
        (opDef(node.op).kind == OpKind::Stage ? writeStage : writeTensorOp)(*this, node);
    }
}

void ScriptWriter::line(std::string text) {
    Frame& frame = m_frames.back();
    frame.function.statements.push_back(text.empty() ? "" : text.insert(0, frame.indent, ' '));
}

void ScriptWriter::suite(const std::string& head, const std::function<void()>& write) {
    line(head);
    const std::size_t before = m_frames.back().function.statements.size();
    const std::map<SiteId, std::string> streams = m_frames.back().streams;
    m_frames.back().indent += 4;
    write();
    if (m_frames.back().function.statements.size() == before) {
        line("pass");
    }
    m_frames.back().indent -= 4;
    m_frames.back().streams = streams;
}

void ScriptWriter::readFrom(std::size_t depth) {
    for (std::size_t inner = depth + 1; depth > 0 && inner < m_frames.size(); ++inner) {
        m_frames[inner].function.isClosed = false;
    }
}

Expr ScriptWriter::tensor(ValueId value) {
    const Binding& binding = m_bindings.at(value);
    if (binding.number) {
        return spell(dialect().scalar, type(value).dtype, {{"$value", *binding.number}});
    }
    readFrom(binding.depth);
    return binding.expr;
}

Exprs ScriptWriter::tensors(std::span<const ValueId> values) {
    Exprs exprs(values.size());
    std::ranges::transform(values, exprs.begin(), [this](ValueId value) { return tensor(value); });
    return exprs;
}

Expr ScriptWriter::named(ValueId value) {
    Expr expr = tensor(value);
    if (std::ranges::all_of(expr.text, isNamePart)) {
        return expr;
    }
    const std::string name = claim("value");
    line(name + " = " + expr.text);
    return {name};
}

Expr ScriptWriter::spell(std::string_view pattern, DType dtype, Words words) const {
    words["$dtype"] = {dialect().dtype(dtype)};
    words["$device"] = {context().device == kHostDeviceName ? "" : "device=" + stringOf(context().device).text};
    return fillIn(pattern, words);
}

Expr ScriptWriter::spell(OpCode op, DType dtype, Words words) const {
    const auto found = dialect().ops.find(op);
    if (found == dialect().ops.end()) {
        return spell(fmt::format("{}.{}($0)", dialect().module, opDef(op).name), dtype, std::move(words));
    }
    const Spelling& spelling = found->second;
    return spell(isInteger(dtype) && !spelling.forIntegers.empty() ? spelling.forIntegers : spelling.pattern, dtype,
                 std::move(words));
}

Expr ScriptWriter::zeros(const TensorType& type) const {
    const std::string_view device = context().uses(Framework::Torch) ? ", $device" : "";
    return spell(fmt::format("{}.zeros($shape, dtype=$dtype{})", dialect().module, device), type.dtype,
                 {{"$shape", sizesOf(type.shape, "0")}});
}

std::string ScriptWriter::claim(std::string_view wish) {
    return m_frames.back().locals.emplace_back(m_module.claim(wish));
}

void ScriptWriter::reserve(const std::string& name) {
    if (!m_module.isTaken(name)) {
        claim(name);
    }
}

void ScriptWriter::set(ValueId value, Binding binding) {
    if (const auto old = m_bindings.find(value); old != m_bindings.end()) {
        m_frames.back().hidden.emplace_back(*old);
    }
    m_bindings.insert_or_assign(value, std::move(binding));
}

std::string ScriptWriter::bindName(ValueId value, std::string_view wish) {
    std::string name = claim(wish);
    bind(value, {name});
    return name;
}

void ScriptWriter::bind(ValueId value, Expr expr) {
    set(value, {.expr = std::move(expr), .depth = m_frames.size() - 1});
}

void ScriptWriter::bindNumber(ValueId value, Expr number) {
    set(value, {.number = std::move(number)});
}

void ScriptWriter::alias(ValueId value, ValueId other) {
    if (number(other)) {
        bindNumber(value, *number(other));
    } else {
        bind(value, m_inlined.contains(value) ? tensor(other) : named(other));
    }
}

void ScriptWriter::bindConstant(const Node& node, const Expr& expr) {
    const std::string name = m_module.claim(idOf(node));
    m_module.addStatement({name + " = " + expr.text});
    set(node.outputs[0], {.expr = {name}});
}

Names ScriptWriter::bindOutputs(const Node& node) {
    Names names;
    for (const ValueId output : node.outputs) {
        names.push_back(
            bindName(output, idOf(node) + (node.outputs.size() > 1 ? "_" + std::to_string(names.size()) : "")));
    }
    return names;
}

void ScriptWriter::define(const Node& node, const Expr& expr) {
    if (node.outputs.size() == 1 && m_inlined.contains(node.outputs[0]) && expr.text.size() <= kLongestInlined) {
        bind(node.outputs[0], expr);
    } else {
        line(commas(bindOutputs(node)) + " = " + expr.text);
    }
}

Function ScriptWriter::function(std::string stem, const Context& context, const std::function<Expr(Names&)>& write) {
    m_frames.push_back({context, {std::move(stem)}});
    Names parameters;
    Expr result = write(parameters);
    Frame frame = std::move(m_frames.back());
    m_frames.pop_back();
    std::ranges::for_each(frame.locals, [this](const std::string& name) { m_module.release(name); });
    for (; !frame.hidden.empty(); frame.hidden.pop_back()) {
        m_bindings.insert_or_assign(frame.hidden.back().first, frame.hidden.back().second);
    }
    frame.function.parameters = std::move(parameters);
    frame.function.result = std::move(result);
    return std::move(frame.function);
}

Function ScriptWriter::function(const Node& node, const Block& body, const Context& context, std::string_view role) {
    return function(fmt::format("{}_{}", idOf(node), role), context, [&](Names& parameters) {
        for (const ValueId arg : body.args) {
            parameters.push_back(bindName(arg, argName(node, parameters.size())));
        }
        return oneOrTuple(block(body));
    });
}

Expr ScriptWriter::callable(const Function& function) {
    // Without jit round it, JAX would compile each call's new lambda anew.
    const bool needsIdentity = context().uses(Framework::Jax) && m_way.staging == Staging::None && function.isClosed;
    if (!function.statements.empty() || needsIdentity) {
        return declare(function);
    }
    return {fmt::format("lambda{}{}: {}", function.parameters.empty() ? "" : " ", commas(function.parameters),
                        function.result.argument()),
            Precedence::Lambda};
}

Expr ScriptWriter::declare(const Function& function, const std::string& decorator) {
    if (function.isClosed) {
        const std::string name = m_module.claim(function.stem);
        m_module.addDefinition(definitionOf(name, function, decorator));
        return {name};
    }
    const std::string name = claim(function.stem);
    const Lines& before = m_frames.back().function.statements;
    if (!before.empty() && !before.back().empty() && !before.back().ends_with(':')) {
        line("");
    }
    std::ranges::for_each(definitionOf(name, function, decorator), [this](const std::string& text) { line(text); });
    line("");
    return {name};
}

std::optional<Expr> ScriptWriter::knownStream(SiteId stage) {
    for (std::size_t depth = m_frames.size(); depth-- > 0;) {
        // A function that runs on the host cannot reach into the graph round it.
        if (m_frames[depth].context.isTraced() && !context().isTraced()) {
            break;
        }
        if (const auto found = m_frames[depth].streams.find(stage); found != m_frames[depth].streams.end()) {
            readFrom(depth);
            return Expr{found->second};
        }
    }
    return std::nullopt;
}

void ScriptWriter::rememberStream(SiteId stage, const std::string& name) {
    m_frames.back().streams[stage] = name;
}

} // namespace opscope::emit
