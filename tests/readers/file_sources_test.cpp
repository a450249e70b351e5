#include "engine/check/inspect.h"
#include "engine/check/lower.h"
#include "engine/check/reader_checker.h"
#include "engine/execute/executable.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/npy_file.h"
#include "engine/workload/workload_file.h"
#include "tests/readers/file_writers.h"
#include "tests/readers/reader_test.h"

#include <cmath>

namespace opscope {
namespace {

using namespace writers;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using Values = std::vector<long double>;

class Npy : public ReaderTest {
protected:
    void expectTensor(const std::string& bytes, const std::string& type, const Values& values) const {
        const FileTensor tensor = readNpy(write(bytes), 1 << 20);
        ASSERT_EQ(tensor.failure, "");
        EXPECT_EQ(describe(tensor.type), type);
        EXPECT_EQ(elementsOf(tensor.bytes.data(), tensor.type.shape.count(), tensor.type.dtype), values);
    }
    std::string error(const std::string& bytes) const {
        return errorOf([&] { readNpy(write(bytes), 1 << 20); });
    }
};

TEST_F(Npy, ReadsEachVersionAndOrder) {
    const std::string data = bytesOf<float>({0, 1, 2, 3, 4, 5});
    for (const int version : {1, 2, 3}) {
        expectTensor(npy("<f4", "(2, 3)", data, false, version), "float32[2, 3]", {0, 1, 2, 3, 4, 5});
    }
    expectTensor(npy("<f4", "(2, 1, 3)", data, true), "float32[2, 1, 3]", {0, 2, 4, 1, 3, 5});
    expectTensor(npy(">i2", "(2,)", "\x01\x02\xFF\xFE"), "int32[2]", {258, -2});
    expectTensor(npy("<f8", "()", bytesOf<double>({0.1}), true), "float64[]", {0.1});
    expectTensor(npy("<i8", "(0, 3)", ""), "int64[0, 3]", {});
    expectTensor(npyWithHeader(R"({"shape":(1L,),"fortran_order":False,"descr":"|b1"})", "\x02"), "bool[1]", {1});
}

TEST_F(Npy, WidensNarrowTypes) {
    expectTensor(npy("<f2", "(4,)", bytesOf<std::uint16_t>({0x3E00, 0xFBFF, 1, 0x7C00})), "float32[4]",
                 {1.5, -65504, 0x1p-24, HUGE_VALL});
    expectTensor(npy("|i1", "(1,)", "\xFF"), "int32[1]", {-1});
    expectTensor(npy("|u1", "(1,)", "\xFF"), "int32[1]", {255});
    expectTensor(npy("<u2", "(1,)", "\xFF\xFF"), "int32[1]", {65535});
    expectTensor(npy("<u4", "(1,)", "\xFF\xFF\xFF\xFF"), "int64[1]", {4294967295});
    expectTensor(npy("<u8", "(1,)", bytesOf<std::uint64_t>({INT64_MAX})), "int64[1]", {INT64_MAX});
    EXPECT_THAT(readNpy(write(npy("<u8", "(2,)", bytesOf<std::uint64_t>({1, UINT64_MAX}))), 16).failure,
                ContainsRegex("offset 136.*does not fit"));
}

TEST_F(Npy, RefusesWhatIsNoPlainArray) {
    EXPECT_THAT(error(npy("|O", "(1,)", "x")), HasSubstr("pickle"));
    EXPECT_THAT(error(npyWithHeader("{'descr': [('a', '<f4')]}", "")), HasSubstr("structured"));
    EXPECT_THAT(error(npy("<c8", "(1,)", "12345678")), HasSubstr("'<c8'"));
    EXPECT_THAT(error(npy("<f4", "(1,1,1,1,1,1,1,1,1)", "1234")), HasSubstr("8 axes"));
    EXPECT_THAT(error(npy("<f4", "(-1,)", "1234")), HasSubstr("corrupt"));
    EXPECT_THAT(error("PK\3\4 and so on"), HasSubstr(".npz"));
}

TEST_F(Npy, ChecksSizesBeforeItAllocates) {
    EXPECT_THAT(error(npy("<f4", "(1000000000000,)", "1234")), HasSubstr("truncated"));
    EXPECT_THAT(error(npy("<f4", "(1,)", "12345678")), HasSubstr("4 byte(s) after offset 132"));
    EXPECT_THAT(error(npy("<f4", "(0, 4294967296, 4294967296)", "")), HasSubstr("claims"));
    const std::string whole = npy("<f4", "(2,)", "12345678");
    EXPECT_THAT(readNpy(write(whole), 7).failure, HasSubstr("memory"));
    for (std::size_t at = 0; at < whole.size(); ++at) {
        EXPECT_THAT(error(whole.substr(0, at)), HasSubstr("truncated at offset " + std::to_string(at)));
        std::string flipped = whole;
        flipped[at] ^= 0x48;
        EXPECT_THAT(error(flipped), testing::AnyOf("no error", HasSubstr(folder())));
    }
}

class FileSources : public ReaderTest {
protected:
    Workload workload(const std::string& nodes) const {
        Workload made = parseWorkload(R"({"format": 1, "outputs": ["y"], "nodes": [)" + nodes + "]}");
        made.folder = folder();
        return made;
    }

    Values evaluate(const std::string& nodes, Strategy strategy = Strategy::Graph) const {
        const auto program = lower(workload(nodes), {});
        Executable executable(program, makeInputs(*program), {.strategy = strategy});
        executable.call();
        const OutputView output = executable.outputs().at(0);
        return elementsOf(output.data, output.type.shape.count(), output.type.dtype);
    }
};

TEST_F(FileSources, WorkAtTheTopAndInBodies) {
    write("a;b\n1;2\n3;4\n", "rows.csv");
    write(npy("<f4", "(2,)", bytesOf<float>({10, 100})), "weights.npy");
    const std::string nodes = R"({"id": "x", "op": "csv", "path": "rows.csv"},
        {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["row"], "outputs": ["z"], "nodes": [
            {"id": "w", "op": "npy", "path": "weights.npy"}, {"id": "z", "op": "expr", "text": "sum(row * w) + 1"}]}})";
    for (const Strategy strategy : {Strategy::Eager, Strategy::Graph, Strategy::Vectorized, Strategy::Fused}) {
        EXPECT_EQ(evaluate(nodes, strategy), (Values{211, 431}));
    }
    EXPECT_EQ(inputElements(*lower(workload(nodes), {})), 4);
}

TEST_F(FileSources, ReadAFileAgainOnlyWhenItChanges) {
    const std::string node = R"({"id": "y", "op": "csv", "path": "data"})";
    write("1,2\n");
    const auto first = lower(workload(node), {});
    EXPECT_EQ(lower(workload(node), {})->sources.nodes.at(0).constant, first->sources.nodes.at(0).constant);
    EXPECT_EQ(evaluate(R"({"id": "y", "op": "csv", "path": "data", "columns": [1]})"), Values{2});
    write("1,2\n3,4\n");
    EXPECT_EQ(evaluate(node), (Values{1, 2, 3, 4}));
}

TEST_F(FileSources, FailTheRunOnABadCellOnlyIfItIsNeeded) {
    write("1,2\n3,x\n");
    const std::string bad = R"({"id": "x", "op": "csv", "path": "data"},)";
    const std::string used = bad + R"json({"id": "y", "op": "expr", "text": "sum(x)"})json";
    EXPECT_THAT(errorOf([&] { evaluate(used); }), ContainsRegex("^failed run: node 'x'.*line 2, column 2"));
    EXPECT_THAT(inspect(workload(used)).problems, ElementsAre(testing::Field(&Problem::node, "x")));
    EXPECT_EQ(evaluate(bad + R"({"id": "y", "op": "const", "value": 7})"), Values{7});
    EXPECT_THAT(readCsv(write("1,2\n3,4\n"), {}, 16).failure, HasSubstr("data.csv"));
}

TEST_F(FileSources, EndAnEndlessQueryWhenItsStreamCloses) {
    write("");
    // The sleep lets the producer go on to its search for a second row.
    EXPECT_EQ(evaluate(R"json({"id": "rows", "op": "data.sql", "path": "data", "query":
          "with recursive c(x) as (select 1 union all select x + 1 from c) select x from c where x = 1"},
        {"id": "ahead", "op": "data.prefetch", "inputs": ["rows"], "buffer": 2},
        {"id": "one", "op": "data.take", "inputs": ["ahead"], "count": 1},
        {"id": "slow", "op": "data.map", "inputs": ["one"], "body": {"args": ["e"], "outputs": ["z"], "nodes": [
            {"id": "z", "op": "sleep", "inputs": ["e"], "us": 20000}]}},
        {"id": "y", "op": "data.collect", "inputs": ["slow"]})json"),
              Values{1});
}

TEST_F(FileSources, TakeAMissingFileForBadInput) {
    for (const std::string path : {"absent", ".", ""}) {
        EXPECT_THAT(errorOf([&] { evaluate(R"({"id": "y", "op": "npy", "path": ")" + path + "\"}"); }),
                    ContainsRegex("^bad input: node 'y'"));
    }
}

TEST_F(FileSources, MatchFilesInAFolderWithAnOddName) {
    const std::string second = write("", "run[1]*/b.csv");
    const std::string first = write("", "run[1]*/a.csv");
    write("", "run[1]*/folder.csv/inner");
    write("", "run1/c.csv");
    EXPECT_THAT(matchFiles(folder() + "/run[1]*", "*.csv"), ElementsAre(first, second));
    EXPECT_THAT(errorOf([&] { matchFiles(folder(), "*.tsv"); }), ContainsRegex("^bad input: no file matches"));
}

} // namespace
} // namespace opscope
