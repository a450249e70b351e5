#include "engine/errors.h"
#include "engine/frameworks/emit/script_writer.h"
#include "engine/sweeps/sweep_detail.h"
#include "engine/workload/json_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

namespace opscope::emit {
namespace {

/// One input of a function. An axis that is not indexed has an empty name.
struct Term {
    ValueId value{};
    Names axes;
    /// What the body calls it.
    ValueId inside{};

    bool isSliced() const {
        return std::ranges::any_of(axes, [](const std::string& axis) { return !axis.empty(); });
    }
};

/// A node that becomes a function of a pipeline.
struct Member {
    const Node* node = nullptr;
    std::vector<Term> terms;
    Names indices;
    SweepDetail sweep;
};

std::string subscriptOf(const std::string& name, Names axes) {
    std::ranges::replace(axes, std::string(), std::string(":"));
    return fmt::format("{}[{}]", name, commas(axes));
}

/// Writes some members as one pipeline at the top level, and its call in the present function.
class PipelineWriter {
public:
    explicit PipelineWriter(ScriptWriter& writer) : m_writer(writer) {}

    bool isEmpty() const { return m_members.empty(); }
    bool gives(ValueId value) const { return m_indicesOf.contains(value); }

    /// pipefunc slices a result only along the axes, and by the names, with which it was made. It has one executor
    /// for all, or none.
    bool accepts(const Member& member) const {
        std::set<ValueId> seen;
        const auto fits = [&](const Term& term) {
            if (!gives(term.value)) {
                return true;
            }
            const Names& made = m_indicesOf.at(term.value);
            for (std::size_t axis = 0; axis < term.axes.size(); ++axis) {
                if (!term.axes[axis].empty() && (axis >= made.size() || term.axes[axis] != made[axis])) {
                    return false;
                }
            }
            return seen.insert(term.value).second;
        };
        const auto settingsOf = [](const Member& each) {
            return std::tuple(each.sweep.executor, each.sweep.storage, each.sweep.workers);
        };
        return std::ranges::all_of(member.terms, fits) && (isEmpty() || settingsOf(member) == settingsOf(m_members[0]));
    }

    void add(Member member) {
        for (const ValueId output : member.node->outputs) {
            m_indicesOf[output] = member.indices;
        }
        m_members.push_back(std::move(member));
    }

    void write(const std::set<ValueId>& readOutside) {
        Exprs functions;
        for (const Member& member : m_members) {
            functions.push_back(writeFunction(member));
        }
        ValueIds results;
        for (const Member& member : m_members) {
            std::ranges::copy_if(member.node->outputs, std::back_inserter(results),
                                 [&](ValueId output) { return readOutside.contains(output); });
        }
        if (m_writer.way().maps == MapForm::CalledPipeline) {
            writeRun(functions, results);
        } else {
            writeMap(functions, results);
        }
    }

private:
    /// Names in a pipeline are apart from the script's, but each is also a parameter of some function.
    std::string newKey(const std::string& wish) { return m_keys.claim(wish); }

    std::string keyOf(const Term& term) {
        if (gives(term.value)) {
            return m_resultKeys.at(term.value);
        }
        const Expr value = m_writer.tensor(term.value);
        const auto [entry, isNew] = m_inputKeys.try_emplace({term.value, term.axes});
        if (isNew) {
            entry->second = newKey(value.text.find_first_of("([") == std::string::npos ? value.text : "value");
            m_inputs.push_back(stringOf(entry->second).text + ": " + value.text);
        }
        return entry->second;
    }

    Expr asArray(const Expr& results, ValueId value) const {
        return m_writer.spell("as_array($0, $dtype)", m_writer.type(value).dtype, {{"$0", results}});
    }

    /// Where there may be no results, their array cannot tell the shape of one.
    Expr asWholeArray(const Expr& results, ValueId value) const {
        const Shape& shape = m_writer.shape(value);
        const bool mayBeEmpty =
            !shape[0].isKnown() && shape.rank() > 1 && shape.from(1).isKnown() && shape.from(1).count() > 0;
        const Expr array = asArray(results, value);
        return mayBeEmpty ? callOf({array.text + ".reshape"}, {sizesOf(shape, "-1")}) : array;
    }

    Expr writeFunction(const Member& member) {
        const Node& node = *member.node;
        Names keys;
        Names sliced;
        for (const Term& term : member.terms) {
            keys.push_back(keyOf(term));
            if (Names axes = term.axes; term.isSliced()) {
                const auto rank = static_cast<std::size_t>(m_writer.type(term.value).rank());
                axes.resize(gives(term.value) ? m_indicesOf.at(term.value).size() : rank);
                sliced.push_back(subscriptOf(keys.back(), axes));
            }
        }
        Exprs outputs;
        Names made;
        for (const ValueId output : node.outputs) {
            const std::string& key = m_resultKeys[output] = newKey(m_writer.idOf(node));
            outputs.push_back(stringOf(key));
            made.push_back(subscriptOf(key, member.indices));
        }
        std::string decorator = "@pipefunc(output_name=" + oneOrTuple(outputs).argument();
        if (!sliced.empty()) {
            decorator += ", mapspec=" + stringOf(commas(sliced) + " -> " + commas(made)).text;
        }
        if (member.sweep.chunk > 1) {
            m_chunks.push_back(fmt::format("{}: {}", oneOrTuple(outputs).argument(), member.sweep.chunk));
        }
        return m_writer.declare(functionOf(member, keys), decorator + ")");
    }

    Function functionOf(const Member& member, const Names& keys) {
        Context context = m_writer.context();
        context.maps = MapForm::PythonLoop;
        return m_writer.function("compute_" + m_writer.idOf(*member.node), context, [&](Names& parameters) {
            for (std::size_t index = 0; index < keys.size(); ++index) {
                const Term& term = member.terms[index];
                const std::string& key = keys[index];
                m_writer.bind(term.inside, {key});
                if (std::ranges::count(parameters, key) > 0) {
                    continue;
                }
                parameters.push_back(key);
                m_writer.reserve(key);
                const auto indexed = static_cast<std::size_t>(
                    std::ranges::count_if(term.axes, [](const std::string& axis) { return !axis.empty(); }));
                if (gives(term.value) && indexed < m_indicesOf.at(term.value).size()) {
                    m_writer.line(key + " = " + asArray({key}, term.value).text);
                }
            }
            return oneOrTuple(m_writer.block(member.node->bodies[0]));
        });
    }

    std::string definePipeline(const Exprs& functions) {
        std::string name = m_writer.module().claim("pipeline");
        m_writer.module().addStatement({name + " = " + callOf({"Pipeline"}, {listOf(functions)}).text});
        return name;
    }

    Names bindResults(const ValueIds& results) {
        Names names;
        for (const ValueId result : results) {
            names.push_back(m_writer.bindName(result, m_resultKeys.at(result)));
        }
        return names;
    }

    /// Pipeline.run gives one function's result, so several need a last function that gathers them.
    void writeRun(Exprs functions, const ValueIds& results) {
        Names keys;
        for (const ValueId result : results) {
            keys.push_back(m_resultKeys.at(result));
        }
        const std::string last = keys.size() == 1 ? keys[0] : newKey("results");
        if (keys.size() > 1) {
            functions.push_back(m_writer.declare({"gather_results", keys, {}, tupleOf(exprsOf(keys))},
                                                 "@pipefunc(output_name=" + stringOf(last).text + ")"));
        }
        const std::string pipeline = definePipeline(functions);
        m_writer.line(fmt::format("{} = {}.run({}, kwargs={{{}}})", commas(bindResults(results)), pipeline,
                                  stringOf(last).text, commas(m_inputs)));
    }

    std::string executorKeyword() {
        const SweepDetail& sweep = m_members[0].sweep;
        if (sweep.executor == Executor::Serial) {
            return "parallel=False";
        }
        const std::int64_t workers = sweep.workers > 0 ? sweep.workers : m_writer.target().threads;
        const std::string name = m_writer.module().claim("executor");
        m_writer.module().addStatement(
            {fmt::format("{} = {}PoolExecutor({})", name, sweep.executor == Executor::Threads ? "Thread" : "Process",
                         workers > 0 ? std::to_string(workers) : "")});
        return "executor=" + name + (m_chunks.empty() ? "" : ", chunksizes={" + commas(m_chunks) + "}");
    }

    void writeMap(const Exprs& functions, const ValueIds& results) {
        const std::string pipeline = definePipeline(functions);
        const std::string all = m_writer.claim("results");
        const std::string start =
            fmt::format("{} = {}.map({{{}}}, {}", all, pipeline, commas(m_inputs), executorKeyword());
        const auto call = [&](const std::string& storage) {
            m_writer.line(fmt::format("{}, {}, show_progress=False)", start, storage));
            const Names names = bindResults(results);
            for (std::size_t index = 0; index < results.size(); ++index) {
                const Expr output{fmt::format("{}[{}].output", all, stringOf(m_resultKeys.at(results[index])).text)};
                const bool isMapped = !m_indicesOf.at(results[index]).empty();
                m_writer.line(names[index] + " = " + (isMapped ? asWholeArray(output, results[index]) : output).text);
            }
        };
        if (m_members[0].sweep.storage == Storage::Memory) {
            call(R"(storage="dict")");
        } else {
            const std::string folder = m_writer.claim("folder");
            m_writer.suite("with TemporaryDirectory() as " + folder + ":",
                           [&] { call(R"(storage="file_array", run_folder=)" + folder); });
        }
    }

    ScriptWriter& m_writer;
    std::vector<Member> m_members;
    std::map<ValueId, Names> m_indicesOf;
    PythonModule m_keys;
    std::map<ValueId, std::string> m_resultKeys;
    std::map<std::pair<ValueId, Names>, std::string> m_inputKeys;
    Names m_inputs;
    Names m_chunks;
};

/// Splits the workload's own graph into pipelines, and the NumPy code before and between them.
class Scheduler {
public:
    Scheduler(ScriptWriter& writer, const Block& root) : m_writer(writer), m_root(root) {
        for (const Node& node : root.nodes) {
            if (isReordering(node)) {
                m_reorderings[node.outputs[0]] = &node;
            } else {
                m_left.push_back(&node);
                m_missing.insert(node.outputs.begin(), node.outputs.end());
            }
        }
    }

    void write() {
        if (std::ranges::none_of(m_left, [this](const Node* node) { return isMember(*node); })) {
            m_writer.nodes(m_root.nodes);
            throw Unavailable(
                m_writer.way().maps == MapForm::CalledPipeline
                    ? "the workload has no call at its top level, so Pipeline.run has no function to run"
                    : "the workload has no mapspec or map at its top level, so Pipeline.map has nothing to map");
        }
        while (!m_left.empty()) {
            writePlainNodes();
            writePipeline();
        }
    }

private:
    /// The checker sorts the axes of a mapspec's inputs, where pipefunc takes them as they are.
    bool isReordering(const Node& node) const {
        return node.op == OpCode::Transpose && m_writer.isPartOf(node, "mapspec");
    }

    bool isMember(const Node& node) const {
        if (m_writer.way().maps == MapForm::CalledPipeline) {
            return node.op == OpCode::Call && !node.bodies[0].nodes.empty();
        }
        return node.op == OpCode::MapSpec || node.op == OpCode::Map;
    }

    ValueId original(ValueId value) const {
        const auto found = m_reorderings.find(value);
        return found == m_reorderings.end() ? value : found->second->inputs[0];
    }

    bool isReady(const Node& node, const PipelineWriter* pipeline) const {
        bool ready = true;
        forEachOperand(node, [&](ValueId operand) {
            ready =
                ready && (!m_missing.contains(original(operand)) || (pipeline && pipeline->gives(original(operand))));
        });
        return ready;
    }

    void writePlainNodes() {
        m_left.remove_if([&](const Node* node) {
            if (isMember(*node) || !isReady(*node, nullptr)) {
                return false;
            }
            m_writer.nodes({node, 1});
            std::ranges::for_each(node->outputs, [this](ValueId output) { m_missing.erase(output); });
            return true;
        });
    }

    void writePipeline() {
        PipelineWriter pipeline(m_writer);
        m_left.remove_if([&](const Node* node) {
            if (!isMember(*node) || !isReady(*node, &pipeline)) {
                return false;
            }
            Member member = memberOf(*node, pipeline);
            if (!pipeline.accepts(member)) {
                return false;
            }
            pipeline.add(std::move(member));
            return true;
        });
        if (pipeline.isEmpty()) {
            return;
        }
        std::set<ValueId> readOutside(m_root.outputs.begin(), m_root.outputs.end());
        for (const Node* node : m_left) {
            forEachOperand(*node, [&](ValueId operand) { readOutside.insert(original(operand)); });
        }
        pipeline.write(readOutside);
        std::erase_if(m_missing, [&](ValueId value) { return pipeline.gives(value); });
    }

    Term termOf(const Member& member, std::size_t input) const {
        const Node& node = *member.node;
        Term term{original(node.inputs[input]), {}, node.bodies[0].args[input]};
        if (node.op == OpCode::Call) {
            return term;
        }
        term.axes.resize(static_cast<std::size_t>(m_writer.type(term.value).rank()));
        const auto reordering = m_reorderings.find(node.inputs[input]);
        const std::vector<int> indices = node.op == OpCode::Map ? std::vector{0} : member.sweep.inputs[input].indices;
        if (std::ranges::adjacent_find(indices) != indices.end()) {
            m_writer.refuse(node, "pipefunc takes no index twice in one array");
        }
        for (std::size_t axis = 0; axis < indices.size(); ++axis) {
            const std::size_t place = reordering == m_reorderings.end()
                                          ? axis
                                          : static_cast<std::uint8_t>(reordering->second->attributes.axes[axis]);
            term.axes[place] = member.indices[static_cast<std::size_t>(indices[axis])];
        }
        return term;
    }

    Member memberOf(const Node& node, const PipelineWriter& pipeline) const {
        Member member{&node};
        if (node.op == OpCode::MapSpec) {
            member.sweep = node.detailAs<SweepDetail>();
        }
        member.indices = node.op == OpCode::Map ? Names{"i"} : member.sweep.indices;
        if (const Way& way = m_writer.way(); !way.executor.empty()) {
            member.sweep.executor =
                static_cast<Executor>(std::ranges::find(kExecutorNames, way.executor) - kExecutorNames.begin());
            member.sweep.storage =
                static_cast<Storage>(std::ranges::find(kStorageNames, way.storage) - kStorageNames.begin());
        }
        for (const ValueId output : node.op == OpCode::Call ? ValueIds() : node.outputs) {
            if (m_writer.info(output).mayBeRagged ||
                m_writer.shape(output).axes(0, std::ssize(member.indices)).count() == 0) {
                m_writer.refuse(node,
                                "its results are ragged or none, and pipefunc's make an array with one for each index");
            }
        }
        for (std::size_t input = 0; input < node.inputs.size(); ++input) {
            member.terms.push_back(termOf(member, input));
        }
        for (const ValueId captured : node.captures) {
            if (pipeline.gives(captured) || !m_writer.number(captured)) {
                member.terms.push_back({captured, {}, captured});
            }
        }
        return member;
    }

    ScriptWriter& m_writer;
    const Block& m_root;
    std::list<const Node*> m_left;
    std::set<ValueId> m_missing;
    std::map<ValueId, const Node*> m_reorderings;
};

} // namespace

void writePipelines(ScriptWriter& writer, const Block& root) {
    Scheduler(writer, root).write();
}

} // namespace opscope::emit
