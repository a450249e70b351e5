#include "engine/frameworks/emit/slice_dependence.h"

namespace opscope::emit {
namespace {

class Marker {
public:
    std::unordered_set<ValueId> varying;

    void visit(const Node& node) {
        if (node.op == OpCode::Map) {
            varying.insert(node.bodies[0].args.begin(), node.bodies[0].args.end());
        }
        if (node.op == OpCode::While || node.op == OpCode::Scan || node.op == OpCode::Call) {
            followBody(node);
            return;
        }
        forEachOperand(node, [&](ValueId operand) {
            if (varying.contains(operand)) {
                varying.insert(node.outputs.begin(), node.outputs.end());
            }
        });
    }

private:
    void follow(ValueId from, ValueId to) {
        if (varying.contains(from)) {
            varying.insert(to);
        }
    }

    /// One by one, so that a counter stays the same for all slices whatever else the loop carries.
    void followBody(const Node& node) {
        const Block& body = node.bodies.back();
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            follow(node.inputs[index], body.args[index]);
        }
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            follow(body.outputs[index], node.outputs[index]);
            if (index < node.loop.carried) {
                follow(body.outputs[index], body.args[index]);
                follow(body.args[index], node.outputs[index]);
            }
            if (node.op == OpCode::While) {
                follow(node.bodies[0].outputs[0], body.args[index]);
            }
        }
    }
};

} // namespace

std::unordered_set<ValueId> valuesThatVaryBySlice(const Block& root) {
    Marker marker;
    std::size_t before = 0;
    do {
        before = marker.varying.size();
        forEachNode(root, [&](const Node& node) { marker.visit(node); });
    } while (marker.varying.size() != before);
    return std::move(marker.varying);
}

} // namespace opscope::emit
