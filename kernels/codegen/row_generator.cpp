// The code of one row, which the kernels of the host and of devices each wrap in their own way.

#include "kernels/codegen/op_forms.h"
#include "kernels/codegen/tiling.h"
#include "kernels/ops/op_table.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

namespace opscope {
namespace {

using codegen::Element;
using codegen::KernelWriter;
using Elements = std::vector<Element>;

constexpr int kDeepestFormula = 16;
constexpr std::int64_t kMostUnrolledSteps = 64;
/// A power of two.
constexpr std::int64_t kStepsBetweenFaultChecks = 4096;

/// Walks the body of a Fused node. It decides which values are stored, and writes the loops and branches.
class RowGenerator {
public:
    RowGenerator(const ValueTable& values, const Dialect& dialect, codegen::Team team, std::string name)
        : m_values(values), m_writer(dialect, team, std::move(name)), m_isTiled(team == codegen::Team::Tile) {}

    codegen::RowCode run(const Node& fused) {
        const Block& body = fused.bodies[0];
        m_fusedSite = fused.site;
        // A device goes on after a fault, perhaps with garbage. Indices are checked, but a loop might never end.
        if (canSeeFaults() && containsNode(fused, [](const Node& node) { return node.op == OpCode::While; })) {
            m_writer.leaveAfterFault();
        }
        if (std::ranges::all_of(body.nodes, [](const Node& node) { return node.bodies.empty(); })) {
            m_writer.storeInWholeVectors();
        }
        const auto nextBuffer = [&](const TensorType& type, bool isWritten, bool isByRow) {
            const std::string name = m_writer.addBuffer(type.dtype, isWritten);
            if (!isByRow) {
                return KernelWriter::inMemory(type, name);
            }
            if (m_isTiled) {
                return tileAt(KernelWriter::inMemory(type, name), isWritten);
            }
            return m_writer.row(KernelWriter::inMemory({type.dtype, type.shape.withLeading(Dim{1})}, name), "row");
        };
        Elements args;
        for (const ValueId arg : body.args) {
            args.push_back(nextBuffer(m_values.type(arg), false, true));
        }
        for (const ValueId capture : fused.captures) {
            const Element buffer = nextBuffer(m_values.type(capture), false, false);
            const bool isCopied = isOnHost() && codegen::isBestReadByColumn(capture, fused, m_values);
            m_elements[capture] = isCopied ? m_writer.copyByColumn(buffer) : buffer;
        }
        Elements targets;
        for (const ValueId output : body.outputs) {
            m_homes.emplace(output, targets.emplace_back(nextBuffer(m_values.type(output), true, true)));
        }
        storeAll(targets, block(body, args));
        return m_writer.finish();
    }

private:
    /// What the generator knows about the block that it is in.
    struct Frame {
        /// The reads still to come. A read from inside a body counts twice, as it may happen many times.
        std::unordered_map<ValueId, int> readsLeft;
        /// Values in memory that only this block uses, so `update` may change it.
        std::set<ValueId> owned;
        /// The views and deferred values that read such memory whenever they are read, with its owners.
        std::map<ValueId, std::set<ValueId>> borrowers;
        std::map<std::tuple<ValueId, int, int>, Element> means;
    };

    /// A tile is read in one pass and written in another, too seldom for the processor to fetch ahead by itself.
    Element tileAt(const Element& buffer, bool isWritten) {
        constexpr std::int64_t kCacheLine = 64;
        constexpr std::int64_t kBytesAhead = 2048;
        const std::string start = m_writer.row(buffer, "row").pointer;
        const std::int64_t lines = (buffer.type.bytes() + kCacheLine - 1) / kCacheLine;
        m_writer.loop("0", std::to_string(lines), [&](const std::string& line) {
            m_writer.line("__builtin_prefetch((const u8*){} + {} + {} * {}, {:d});", start,
                          std::max(kBytesAhead, lines * kCacheLine), line, kCacheLine, isWritten);
        });
        return KernelWriter::inMemory(buffer.type, start);
    }

    bool isOnHost() const { return !m_writer.dialect().vectorLoop.empty(); }
    bool canSeeFaults() const { return !m_writer.dialect().hasFault.empty(); }

    /// The first `ownedArgs` args are the block's to change.
    Elements block(const Block& body, const Elements& args, std::size_t ownedArgs = 0) {
        Frame frame{.owned = {body.args.begin(), body.args.begin() + static_cast<std::ptrdiff_t>(ownedArgs)}};
        for (std::size_t index = 0; index < args.size(); ++index) {
            m_elements[body.args[index]] = args[index];
        }
        for (const Node& node : body.nodes) {
            std::ranges::for_each(node.inputs, [&](ValueId value) { ++frame.readsLeft[value]; });
            std::ranges::for_each(node.captures, [&](ValueId value) { frame.readsLeft[value] += 2; });
        }
        std::ranges::for_each(body.outputs, [&](ValueId value) { ++frame.readsLeft[value]; });
        for (const Node& node : body.nodes) {
            m_writer.onBehalfOf(node.site, [&] { node.bodies.empty() ? op(node, frame) : control(node); });
        }
        return elementsOf(body.outputs);
    }

    Elements elementsOf(const ValueIds& values) const {
        Elements elements;
        elements.reserve(values.size());
        for (const ValueId value : values) {
            elements.push_back(m_elements.at(value));
        }
        return elements;
    }

    /// Works a deferred value out now, straight into the kernel's output if it is one.
    void materialize(ValueId value) {
        Element& element = m_elements.at(value);
        if (element.isDeferred()) {
            const auto home = m_homes.find(value);
            const bool goesHome = home != m_homes.end() && element.type.rank() > 0;
            m_writer.onBehalfOf(siteOf(value), [&] {
                const Element stored = goesHome ? home->second : m_writer.declare(element.type);
                m_writer.store(stored, element);
                element = stored;
            });
        }
    }

    SiteId siteOf(ValueId deferred) const {
        const auto known = m_deferredSites.find(deferred);
        return known == m_deferredSites.end() ? m_fusedSite : known->second;
    }

    /// A deferred op has no lines of its own, so it claims those in which its formula turns up.
    void followFormula(const Node& node, Element& deferred) {
        m_deferredSites[node.outputs[0]] = node.site;
        deferred.formula = [this, site = node.site,
                            formula = std::move(deferred.formula)](const codegen::Index& index) {
            std::string expression = formula(index);
            m_writer.expect(site, expression);
            return expression;
        };
    }

    void storeAll(const Elements& targets, const Elements& sources) {
        m_writer.writeTogether([&] {
            for (std::size_t index = 0; index < targets.size(); ++index) {
                m_writer.store(targets[index], sources[index]);
            }
        });
    }

    void op(const Node& node, Frame& frame) {
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            if (codegen::needsStoredOperand(node, index, m_values)) {
                materialize(node.inputs[index]);
            }
            --frame.readsLeft[node.inputs[index]];
        }
        const ValueId output = node.outputs[0];
        const codegen::OpUse use{node, elementsOf(node.inputs), m_values.type(output)};
        const OpKind kind = opDef(node.op).kind;
        Element& result = m_elements[output];
        if (kind == OpKind::Update && takeOver(node, frame)) {
            codegen::writeUpdateInPlace(m_writer, use);
            result = use.inputs[0];
        } else if (kind == OpKind::Reduction || kind == OpKind::ArgReduction) {
            result = reduction(use, frame);
            result.type = use.output;
        } else {
            result = codegen::writeOp(m_writer, use);
        }
        if (result.isDeferred()) {
            followFormula(node, result);
        }
        if (use.output.rank() == 0 || frame.readsLeft[output] > 1 || result.depth > kDeepestFormula) {
            materialize(output);
        }
        if (result.isDeferred() || kind == OpKind::View) {
            noteBorrowing(node, frame);
        }
        if (kind == OpKind::Update) {
            frame.owned.insert(output);
        }
    }

    static void noteBorrowing(const Node& node, Frame& frame) {
        std::set<ValueId> owners;
        for (const ValueId input : node.inputs) {
            if (frame.owned.contains(input)) {
                owners.insert(input);
            } else if (const auto borrower = frame.borrowers.find(input); borrower != frame.borrowers.end()) {
                owners.insert(borrower->second.begin(), borrower->second.end());
            }
        }
        if (!owners.empty()) {
            frame.borrowers[node.outputs[0]] = std::move(owners);
        }
    }

    /// Whether an update may write into its first operand. What has still to read the old values is worked out first.
    /// The update's own operands are all stored by now, so they stay as they are.
    bool takeOver(const Node& update, Frame& frame) {
        const ValueId tensor = update.inputs[0];
        if (!frame.owned.contains(tensor) || frame.readsLeft[tensor] > 0) {
            return false;
        }
        for (const auto& [value, owners] : frame.borrowers) {
            const bool isNeeded = frame.readsLeft[value] > 0 || std::ranges::count(update.inputs, value) > 0;
            if (isNeeded && owners.contains(tensor)) {
                materialize(value);
                if (m_elements.at(value).pointer == m_elements.at(tensor).pointer) {
                    return false;
                }
            }
        }
        return true;
    }

    /// mean and std of one tensor share the first pass.
    Element reduction(const codegen::OpUse& use, Frame& frame) {
        const Node& node = use.node;
        if (node.op != OpCode::Mean && node.op != OpCode::Std) {
            return codegen::writeReduction(m_writer, use, node.op);
        }
        const auto [mean, isNew] =
            frame.means.try_emplace({node.inputs[0], node.attributes.axis, node.attributes.axisCount});
        if (isNew) {
            mean->second = codegen::writeReduction(m_writer, use, OpCode::Mean);
        }
        return node.op == OpCode::Mean ? mean->second
                                       : codegen::writeReduction(m_writer, use, OpCode::Std, &mean->second);
    }

    void control(const Node& node) {
        const std::size_t carried = node.loop.carried;
        std::for_each(node.inputs.begin() + static_cast<std::ptrdiff_t>(carried), node.inputs.end(),
                      [&](ValueId value) { materialize(value); });
        const Elements inputs = elementsOf(node.inputs);
        Elements results;
        Elements spares;
        for (const ValueId output : node.outputs) {
            const Element& result = results.emplace_back(m_writer.declare(m_values.type(output)));
            if (spares.size() < carried) {
                m_writer.store(result, inputs[spares.size()]);
                spares.push_back(m_writer.declare(result.type));
            }
        }
        if (node.op == OpCode::Cond) {
            m_writer.braces(fmt::format("if ({})", m_writer.at(inputs[0], {})),
                            [&] { storeAll(results, block(node.bodies[0], {})); });
            m_writer.braces("else", [&] { storeAll(results, block(node.bodies[1], {})); });
        } else if (node.op == OpCode::While) {
            whileLoop(node, results, spares);
        } else {
            sliceLoop(node, inputs, results, spares);
        }
        for (std::size_t index = 0; index < results.size(); ++index) {
            m_elements[node.outputs[index]] = results[index];
        }
    }

    void announceUnrolling(const Node& loop) {
        if (loop.loop.unroll > 1) {
            m_writer.addLine(
                fmt::format(fmt::runtime(m_writer.dialect().unroll), std::min(loop.loop.unroll, kMostUnrolledSteps)));
        }
    }

    /// On a device, after a fault elsewhere; on the host, once the stream that reads ahead has been closed.
    void leaveIfUnwanted() {
        if (canSeeFaults()) {
            m_writer.leaveAfterFault();
        } else {
            m_writer.line("if (*stop) return -1;");
        }
    }

    void whileLoop(const Node& loop, const Elements& carried, const Elements& spares) {
        const std::string step = m_writer.newName("step");
        announceUnrolling(loop);
        m_writer.braces(fmt::format("for (i64 {0} = 0; {0} <= {1}; ++{0})", step, loop.loop.maxSteps), [&] {
            m_writer.line("if (!{}) break;", m_writer.at(block(loop.bodies[0], carried)[0], {}));
            m_writer.failIf(fmt::format("{} == {}", step, loop.loop.maxSteps), loop.site,
                            tooManyStepsMessage(loop.loop));
            advance(carried, spares, block(loop.bodies[1], carried, carried.size()));
            if (loop.loop.maxSteps > kStepsBetweenFaultChecks) {
                m_writer.braces(fmt::format("if (({0} & {1}) == {1})", step, kStepsBetweenFaultChecks - 1),
                                [&] { leaveIfUnwanted(); });
            }
        });
    }

    /// A scan, or a map, which is a scan that carries nothing.
    void sliceLoop(const Node& loop, const Elements& inputs, const Elements& results, const Elements& spares) {
        const std::size_t carried = spares.size();
        const std::string count = m_writer.size(inputs.back().type.shape[0]);
        announceUnrolling(loop);
        m_writer.loop("0", count, [&](const std::string& position) {
            Elements args;
            for (std::size_t index = 0; index < inputs.size(); ++index) {
                args.push_back(index < carried ? results[index] : m_writer.row(inputs[index], position));
            }
            const Elements outputs = block(loop.bodies[0], args, carried);
            m_writer.writeTogether([&] {
                for (std::size_t index = carried; index < outputs.size(); ++index) {
                    m_writer.store(m_writer.row(results[index], position), outputs[index]);
                }
            });
            advance(results, spares, outputs);
        });
    }

    /// All next values are set aside first, since they may read any of the present ones.
    void advance(const Elements& carried, const Elements& spares, const Elements& next) {
        std::vector<std::size_t> changed;
        m_writer.writeTogether([&] {
            for (std::size_t index = 0; index < spares.size(); ++index) {
                if (next[index].pointer.empty() || next[index].pointer != carried[index].pointer) {
                    m_writer.store(spares[index], next[index]);
                    changed.push_back(index);
                }
            }
        });
        for (const std::size_t index : changed) {
            const Element& present = carried[index];
            if (!present.pointerType.empty() && present.pointerType == spares[index].pointerType) {
                m_writer.line("{{ {0} old = {1}; {1} = {2}; {2} = old; }}", present.pointerType, present.pointer,
                              spares[index].pointer);
            } else {
                m_writer.store(present, spares[index]);
            }
        }
    }

    const ValueTable& m_values;
    KernelWriter m_writer;
    bool m_isTiled;
    std::unordered_map<ValueId, Element> m_elements;
    /// Where the kernel's outputs go.
    std::unordered_map<ValueId, Element> m_homes;
    std::unordered_map<ValueId, SiteId> m_deferredSites;
    SiteId m_fusedSite{};
};

} // namespace

codegen::RowCode codegen::writeRow(const Node& fused, const ValueTable& values, const Dialect& dialect, Team team,
                                   std::string name) {
    return RowGenerator(values, dialect, team, std::move(name)).run(fused);
}

} // namespace opscope
