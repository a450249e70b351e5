#pragma once

#include "engine/check/program.h"
#include "engine/frameworks/emit/dialect.h"
#include "engine/frameworks/emit/python_module.h"
#include "engine/frameworks/script.h"

#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace opscope::emit {

/// How the code that is being written will be run. A body can differ from the code round it.
struct Context {
    const Dialect* dialect = nullptr;
    MapForm maps = MapForm::PythonLoop;
    Staging staging = Staging::None;
    bool isInVmap = false;
    std::string device;

    bool uses(Framework library) const { return dialect->library == library; }
    /// Whether Python cannot look at a value, so that loops and branches have to be the framework's.
    bool isTraced() const;
    /// Elsewhere, a ragged value is a list of its rows.
    bool hasRaggedTensors() const { return uses(Framework::TensorFlow) && (isTraced() || maps != MapForm::PythonLoop); }
};

/// A function that has been written, but not yet given a place.
struct Function {
    std::string stem;
    Names parameters;
    Lines statements;
    Expr result;
    /// It reads nothing of the functions round it, so it can stand at the top level.
    bool isClosed = true;
};

Lines definitionOf(const std::string& name, const Function& function, const std::string& decorator = "");

/// Walks a graph once, and keeps what each of its values is called. The functions after it write one kind of node each.
class ScriptWriter {
public:
    ScriptWriter(const Program& program, const Way& way, const ScriptTarget& target);

    const Way& way() const { return m_way; }
    const ScriptTarget& target() const { return m_target; }
    const Context& context() const { return m_frames.back().context; }
    const Dialect& dialect() const { return *context().dialect; }
    bool isInSetUp() const { return m_frames.back().function.stem == "setup"; }
    PythonModule& module() { return m_module; }

    const ValueInfo& info(ValueId value) const { return m_program.graph.values[value]; }
    const TensorType& type(ValueId value) const { return info(value).type; }
    const Shape& shape(ValueId value) const { return type(value).shape; }
    bool variesBySlice(ValueId value) const { return m_varying.contains(value); }
    /// Of the drawn node.
    std::string idOf(const Node& node) const;
    /// What the drawn body calls that arg, or else `otherwise`.
    std::string argName(const Node& node, std::size_t index, const std::string& otherwise = "value") const;
    /// Whether the checker made the node for a drawn one of that op.
    bool isPartOf(const Node& node, std::string_view op) const;
    [[noreturn]] void refuse(const Node& node, const std::string& why) const;

    /// Writes the nodes, and gives the block's outputs.
    Exprs block(const Block& block);
    void nodes(std::span<const Node> nodes);
    void line(std::string text);
    /// A line that ends with a colon, and what `write` writes beneath it.
    void suite(const std::string& head, const std::function<void()>& write);

    Expr tensor(ValueId value);
    Exprs tensors(std::span<const ValueId> values);
    /// As a Python number, if it is a constant scalar.
    const std::optional<Expr>& number(ValueId value) const { return m_bindings.at(value).number; }
    Expr numberOrTensor(ValueId value) { return number(value) ? *number(value) : tensor(value); }
    /// As tensor(), but fit to be written twice.
    Expr named(ValueId value);
    /// Fills in a pattern of the dialect, which may also use `$dtype` and `$device`.
    Expr spell(std::string_view pattern, DType dtype, Words words) const;
    Expr spell(OpCode op, DType dtype, Words words) const;
    Expr zeros(const TensorType& type) const;

    /// A new name in the present function.
    std::string claim(std::string_view wish);
    /// Keeps the present function from claiming a name that it has by other means.
    void reserve(const std::string& name);
    std::string bindName(ValueId value, std::string_view wish);
    void bind(ValueId value, Expr expr);
    void bindNumber(ValueId value, Expr number);
    void alias(ValueId value, ValueId other);
    /// A tensor that is made once, at the top level.
    void bindConstant(const Node& node, const Expr& expr);
    /// Gives the node's outputs names after the node.
    Names bindOutputs(const Node& node);
    /// The node's outputs are `expr`, or its items. It stays an expression if only one place reads it.
    void define(const Node& node, const Expr& expr);

    /// `write` names the parameters, writes the statements and gives the result.
    Function function(std::string stem, const Context& context, const std::function<Expr(Names&)>& write);
    /// The same for a body of a node, with its args as the parameters.
    Function function(const Node& node, const Block& body, const Context& context, std::string_view role = "body");
    /// A lambda if it can be one, or else the name of its definition.
    Expr callable(const Function& function);
    Expr declare(const Function& function, const std::string& decorator = "");

    /// The stream that a stage has given, where it is still in sight.
    std::optional<Expr> knownStream(SiteId stage);
    void rememberStream(SiteId stage, const std::string& name);
    /// The files that a path may stand for.
    std::unordered_map<ValueId, Names>& pathsOf() { return m_paths; }

private:
    struct Binding {
        Expr expr;
        std::optional<Expr> number;
        /// The frame that holds its name; 0 is the top level.
        std::size_t depth = 0;
    };

    struct Frame {
        Context context;
        Function function;
        Names locals;
        std::map<SiteId, std::string> streams;
        /// What its own bindings have replaced.
        std::vector<std::pair<ValueId, Binding>> hidden;
        std::size_t indent = 0;
    };

    void findValuesToInline(const Block& block);
    void node(const Node& node);
    std::string deviceOf(const Node& node) const;
    void onDevice(const std::string& device, std::span<const Node> nodes);
    void requireFixedSizes(const Node& node) const;
    void set(ValueId value, Binding binding);
    void readFrom(std::size_t depth);

    const Program& m_program;
    const Way& m_way;
    const ScriptTarget& m_target;
    PythonModule m_module;
    std::vector<Frame> m_frames;
    std::unordered_map<ValueId, Binding> m_bindings;
    std::unordered_set<ValueId> m_inlined;
    std::unordered_set<ValueId> m_varying;
    std::unordered_map<ValueId, Names> m_paths;
};

/// A Python list of rows as one tensor, also if it is empty.
Expr stacked(const ScriptWriter& writer, const Expr& rows, const TensorType& result);

void writeTensorOp(ScriptWriter& writer, const Node& node);
void writeSource(ScriptWriter& writer, const Node& node);
/// The views and the batched nodes that vectorizing makes, in NumPy.
void writeBatchOp(ScriptWriter& writer, const Node& node);
void writeMap(ScriptWriter& writer, const Node& node);
void writeWhile(ScriptWriter& writer, const Node& node);
void writeScan(ScriptWriter& writer, const Node& node);
void writeCond(ScriptWriter& writer, const Node& node);
void writeCall(ScriptWriter& writer, const Node& node);
/// host_call, spin and sleep.
void writeHostWork(ScriptWriter& writer, const Node& node);
void writeStage(ScriptWriter& writer, const Node& node);
void writeSink(ScriptWriter& writer, const Node& node);
/// Writes the nodes of the workload's own graph, with its sweeps or calls as pipelines of pipefunc.
void writePipelines(ScriptWriter& writer, const Block& root);

} // namespace opscope::emit
