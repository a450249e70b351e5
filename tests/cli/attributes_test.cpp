#include "tests/cli/cli_fixture.h"

namespace opscope {
namespace {

using testing::HasSubstr;

using NamesInAttributes = Cli;

TEST_F(NamesInAttributes, AFeaturesShapeMayNameALaterNode) {
    writeFileAtomically(folder() / "empty.tfrecord", "");
    write("w.json", "", R"({"id": "s", "op": "data.tfrecord", "path": "empty.tfrecord",
                            "features": [{"name": "x", "shape": ["k"]}]},
                           {"id": "y", "op": "data.collect", "inputs": ["s"]},
                           {"id": "k", "op": "expr", "text": "1 + 2"})");
    EXPECT_THAT(cli("eval w.json").out, HasSubstr(R"("shape": [0, 3])"));
}

TEST_F(NamesInAttributes, AWordIsNoWireToANodeOfThatName) {
    write("w.json", "", R"({"id": "s", "op": "data.range", "inputs": [3]},
                           {"id": "m", "op": "data.map", "inputs": ["s"], "parallel": "auto",
                            "body": {"args": ["i"], "outputs": ["i"]}},
                           {"id": "auto", "op": "data.take", "inputs": ["m"], "count": 2},
                           {"id": "y", "op": "data.collect", "inputs": ["auto"]})");
    EXPECT_THAT(cli("eval w.json").out, HasSubstr(R"("values": [0, 1])"));
}

TEST_F(NamesInAttributes, AKeywordInASizeIsNotPassedOver) {
    write("w.json", "", R"json({"id": "y", "op": "uniform", "shape": ["add(1, 2, axis=3)"]})json");
    EXPECT_THAT(cli("check w.json").err, HasSubstr("'shape' takes only numbers"));
}

} // namespace
} // namespace opscope
