#include "engine/frameworks/emit/loops.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::emit {
namespace {

/// A loop of TensorFlow's, whichever way it is written.
struct Loop {
    Names wishes;
    Exprs initial;
    /// What each variable's shape may become; empty if none changes.
    Exprs invariants;
    /// Both are given the variables' names.
    std::function<Expr(const Names&)> test;
    std::function<Exprs(const Names&)> step;
};

Exprs firstOf(const Exprs& exprs, std::size_t count) {
    return {exprs.begin(), exprs.begin() + static_cast<std::ptrdiff_t>(count)};
}

Exprs restOf(const Exprs& exprs, std::size_t first) {
    return {exprs.begin() + static_cast<std::ptrdiff_t>(first), exprs.end()};
}

Names claimAll(ScriptWriter& writer, const Names& wishes) {
    Names names(wishes.size());
    std::ranges::transform(wishes, names.begin(), [&](const std::string& wish) { return writer.claim(wish); });
    return names;
}

void bindAll(ScriptWriter& writer, std::span<const ValueId> values, std::span<const std::string> names) {
    for (std::size_t index = 0; index < values.size(); ++index) {
        writer.bind(values[index], {names[index]});
    }
}

Loop carriedLoop(ScriptWriter& writer, const Node& node) {
    Loop loop;
    bool changesShapes = false;
    for (std::size_t index = 0; index < node.loop.carried; ++index) {
        const Shape& shape = writer.shape(node.bodies.back().args[index]);
        loop.wishes.push_back(writer.argName(node, index));
        loop.initial.push_back(writer.tensor(node.inputs[index]));
        loop.invariants.push_back(callOf({"tf.TensorShape"}, {sizesOf(shape)}));
        changesShapes = changesShapes || !shape.isKnown();
    }
    if (!changesShapes) {
        loop.invariants.clear();
    }
    return loop;
}

Names pythonWhile(ScriptWriter& writer, const Node& node, const Loop& loop) {
    const Names names = claimAll(writer, loop.wishes);
    assign(writer, names, loop.initial);
    const Function test =
        writer.function(writer.idOf(node) + "_test", writer.context(), [&](Names&) { return loop.test(names); });
    // It reads the variables, so a definition has to stay beside them.
    Function placed = test;
    placed.isClosed = false;
    const Expr condition = test.statements.empty() ? test.result : callOf(writer.declare(placed), {});
    writer.suite("while " + condition.text + ":", [&] {
        // Even an eager tf.map_fn passes its function through AutoGraph.
        const Context& context = writer.context();
        if (context.uses(Framework::TensorFlow) && (context.isTraced() || context.maps != MapForm::PythonLoop) &&
            !loop.invariants.empty()) {
            Exprs pairs;
            for (std::size_t index = 0; index < names.size(); ++index) {
                pairs.push_back(tupleOf({{names[index]}, loop.invariants[index]}));
            }
            writer.line("tf.autograph.experimental.set_loop_options(shape_invariants=" + listOf(pairs).text + ")");
        }
        assign(writer, names, loop.step(names));
    });
    return names;
}

Names functionalWhile(ScriptWriter& writer, const Node& node, const Loop& loop) {
    const bool isJax = writer.context().uses(Framework::Jax);
    const auto functionOf = [&](std::string_view role, const std::function<Expr(const Names&)>& write) {
        const std::string stem = fmt::format("{}_{}", writer.idOf(node), role);
        return writer.callable(writer.function(stem, writer.context(), [&](Names& parameters) {
            const Names names = parameters = claimAll(writer, loop.wishes);
            if (isJax && names.size() > 1) {
                parameters = {writer.claim("state")};
                writer.line(commas(names) + " = " + parameters[0]);
            }
            return write(names);
        }));
    };
    const auto pack = [&](const Exprs& values) { return isJax ? oneOrTuple(values) : tupleOf(values); };
    Exprs arguments{functionOf("test", loop.test),
                    functionOf("step", [&](const Names& names) { return pack(loop.step(names)); }), pack(loop.initial)};
    if (!isJax && !loop.invariants.empty()) {
        arguments.push_back({"shape_invariants=" + tupleOf(loop.invariants).argument()});
    }
    const Names names = claimAll(writer, loop.wishes);
    const Expr call = callOf({isJax ? "lax.while_loop" : "tf.while_loop"}, arguments);
    writer.line(pack(exprsOf(names)).text + " = " + call.text);
    return names;
}

Names writeLoop(ScriptWriter& writer, const Node& node, const Loop& loop) {
    const Context& context = writer.context();
    const bool isPython = !context.isTraced() || context.staging == Staging::AutoGraph;
    return isPython ? pythonWhile(writer, node, loop) : functionalWhile(writer, node, loop);
}

/// The step as a function, since torch.compile gives up on a loop whose test it cannot know, but not on its calls.
Exprs calledStep(ScriptWriter& writer, const Node& node, const Names& names) {
    const Expr step = writer.declare(writer.function(node, node.bodies[1], writer.context(), "step"));
    return {callOf(step, exprsOf(names))};
}

void pythonScan(ScriptWriter& writer, const Node& node) {
    const Block& body = node.bodies[0];
    const std::size_t carried = node.loop.carried;
    const Names names = startCarried(writer, node);
    Names lists;
    for (std::size_t index = carried; index < node.outputs.size(); ++index) {
        lists.push_back(writer.claim(fmt::format("{}_{}", writer.idOf(node), index)));
        writer.line(lists.back() + " = []");
    }
    Names slices;
    for (std::size_t index = carried; index < body.args.size(); ++index) {
        slices.push_back(writer.bindName(body.args[index], writer.argName(node, index)));
    }
    const Exprs wholes = writer.tensors(std::span(node.inputs).subspan(carried));
    const Expr source = wholes.size() == 1 ? wholes[0] : callOf({"zip"}, wholes);
    writer.suite(fmt::format("for {} in {}:", commas(slices), source.text), [&] {
        const Exprs outputs = writer.block(body);
        for (std::size_t index = 0; index < lists.size(); ++index) {
            writer.line(callOf({lists[index] + ".append"}, {outputs[carried + index]}).text);
        }
        assign(writer, names, firstOf(outputs, carried));
    });
    endCarried(writer, node, names);
    for (std::size_t index = 0; index < lists.size(); ++index) {
        const ValueId output = node.outputs[carried + index];
        writer.line(lists[index] + " = " + stacked(writer, {lists[index]}, writer.type(output)).text);
        writer.bind(output, {lists[index]});
    }
}

void laxScan(ScriptWriter& writer, const Node& node) {
    const std::size_t carried = node.loop.carried;
    const auto pair = [&](const Exprs& all) {
        return tupleOf({oneOrTuple(firstOf(all, carried)), oneOrTuple(restOf(all, carried))});
    };
    const Exprs inputs = writer.tensors(node.inputs);
    Exprs arguments{writer.callable(stepOnTuples(writer, node, writer.context(), pair)),
                    oneOrTuple(firstOf(inputs, carried)), oneOrTuple(restOf(inputs, carried))};
    if (node.loop.unroll > 1) {
        arguments.push_back({fmt::format("unroll={}", node.loop.unroll)});
    }
    writer.line(pair(exprsOf(writer.bindOutputs(node))).text + " = " + callOf({"lax.scan"}, arguments).text);
}

/// tf.scan would stack the carried values too, so this counts the steps and writes the others to TensorArrays.
void tensorFlowScan(ScriptWriter& writer, const Node& node) {
    const Block& body = node.bodies[0];
    const std::size_t carried = node.loop.carried;
    const Dim steps = writer.shape(node.inputs[carried])[0];
    const auto count = [&] {
        return steps.isKnown() ? Expr{std::to_string(steps.size)}
                               : fillIn("tf.shape($0)[0]", {{"$0", writer.tensor(node.inputs[carried])}});
    };
    Loop loop = carriedLoop(writer, node);
    for (std::size_t index = carried; index < node.outputs.size(); ++index) {
        const TensorType& row = writer.type(body.outputs[index]);
        loop.wishes.push_back(fmt::format("{}_{}", writer.idOf(node), index));
        loop.initial.push_back(writer.spell("tf.TensorArray($dtype, $count, element_shape=$shape)", row.dtype,
                                            {{"$count", count()}, {"$shape", sizesOf(row.shape)}}));
    }
    loop.wishes.emplace_back("step");
    loop.initial.push_back({"tf.constant(0)"});
    if (!loop.invariants.empty()) {
        loop.invariants.resize(node.outputs.size(), {"tf.TensorShape(None)"});
        loop.invariants.push_back({"tf.TensorShape([])"});
    }
    loop.test = [&](const Names& names) { return operation({names.back()}, "<", Precedence::Comparison, count()); };
    loop.step = [&](const Names& names) {
        bindAll(writer, std::span(body.args).first(carried), names);
        for (std::size_t index = carried; index < body.args.size(); ++index) {
            const std::string whole = writer.tensor(node.inputs[index]).atom();
            const std::string slice = writer.bindName(body.args[index], writer.argName(node, index));
            writer.line(fmt::format("{} = tf.gather({}, {})", slice, whole, names.back()));
        }
        Exprs next = writer.block(body);
        for (std::size_t index = carried; index < next.size(); ++index) {
            next[index] = callOf({names[index] + ".write"}, {{names.back()}, next[index]});
        }
        next.push_back({names.back() + " + 1", Precedence::Sum});
        return next;
    };
    const Names names = writeLoop(writer, node, loop);
    for (std::size_t index = carried; index < node.outputs.size(); ++index) {
        writer.line(fmt::format("{0} = {0}.stack()", names[index]));
    }
    bindAll(writer, node.outputs, names);
}

} // namespace

void assign(ScriptWriter& writer, const Names& names, const Exprs& values) {
    if (!names.empty()) {
        writer.line(commas(names) + " = " + oneOrTuple(values).text);
    }
}

Names startCarried(ScriptWriter& writer, const Node& node) {
    const Loop loop = carriedLoop(writer, node);
    Names names = claimAll(writer, loop.wishes);
    assign(writer, names, loop.initial);
    bindAll(writer, std::span(node.bodies.back().args).first(names.size()), names);
    return names;
}

void endCarried(ScriptWriter& writer, const Node& node, const Names& carried) {
    bindAll(writer, std::span(node.outputs).first(carried.size()), carried);
}

Function stepOnTuples(ScriptWriter& writer, const Node& node, const Context& context,
                      const std::function<Expr(const Exprs&)>& finish) {
    const Block& body = node.bodies.back();
    return writer.function(writer.idOf(node) + "_step", context, [&](Names& parameters) {
        const auto addParameter = [&](std::size_t first, std::size_t last, std::string_view together) {
            Names names;
            for (std::size_t index = first; index < last; ++index) {
                names.push_back(writer.bindName(body.args[index], writer.argName(node, index)));
            }
            parameters.push_back(names.size() == 1 ? names[0] : writer.claim(together));
            if (names.size() > 1) {
                writer.line(commas(names) + " = " + parameters.back());
            }
        };
        addParameter(0, node.loop.carried, "state");
        addParameter(node.loop.carried, body.args.size(), "element");
        return finish(writer.block(body));
    });
}

void writeWhile(ScriptWriter& writer, const Node& node) {
    const bool isTorch = writer.context().uses(Framework::Torch);
    if (isTorch && writer.context().isInVmap && writer.variesBySlice(node.bodies[0].outputs[0])) {
        writer.refuse(node, "slices may take different numbers of steps, which torch.vmap cannot do");
    }
    Loop loop = carriedLoop(writer, node);
    loop.test = [&](const Names& names) {
        bindAll(writer, node.bodies[0].args, names);
        return writer.block(node.bodies[0])[0];
    };
    loop.step = [&](const Names& names) {
        if (writer.context().staging == Staging::TorchCompile) {
            return calledStep(writer, node, names);
        }
        bindAll(writer, node.bodies[1].args, names);
        return writer.block(node.bodies[1]);
    };
    endCarried(writer, node, writeLoop(writer, node, loop));
}

void writeScan(ScriptWriter& writer, const Node& node) {
    if (!writer.context().isTraced()) {
        pythonScan(writer, node);
    } else if (writer.context().uses(Framework::Jax)) {
        laxScan(writer, node);
    } else {
        tensorFlowScan(writer, node);
    }
}

} // namespace opscope::emit
