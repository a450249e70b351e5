#include "engine/platform/files.h"
#include "tests/fuzz/parsers.h"
#include "tests/readers/file_writers.h"

#include <algorithm>

namespace opscope::fuzz {
namespace {

using namespace std::string_literals;
using namespace writers;

std::string inUtf16(std::string_view ascii) {
    std::string text = "\xff\xfe";
    for (const char letter : ascii) {
        text += {letter, '\0'};
    }
    return text;
}

} // namespace

std::vector<std::string> workloadSeeds() {
    std::vector<std::string> seeds;
    for (const char* folder : {"resources/examples", "tests/benchmarks/workloads"}) {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            if (entry.path().extension() == ".json") {
                seeds.push_back(readFile(entry.path()));
            }
        }
    }
    std::ranges::sort(seeds);
    return seeds;
}

std::vector<std::string> expressionSeeds() {
    return {
        "(x - mean(x, axis=1, keepdims=true)) / (std(x) + 1e-6)", "x[1:n][i] @ transpose(x) ** 2 // 3 % n",
        "where(not (x < 0.5) and x != 1 or false, -x, x.0)",      "reshape(concat(x, x, axis=-1), shape=[2, -1])",
        "cast(update(x, 0, arange(4)), dtype='int64')",           "sum(mask(x, x[:2][0] > 0)) + len(cumsum(sort(i)))"};
}

std::vector<std::string> mapSpecSeeds() {
    return {"a[i] -> b[i]", "c[k], x[i], m[i, :] -> d[i, k], e[i, k]"};
}

std::vector<std::string> csvSeeds() {
    const std::string table = "a,b\r\n1,\"2.5\"\r\n-3e2,4\r\n";
    return {'\0' + table,
            '\0' + compressed(table),
            '\0' + inUtf16(table),
            "\x0c"s + "a,b\n1,\n,NaN\n",
            "\0\xef\xbb\xbfx;y\n1,5;2,25\n3,5;4\n"s,
            "\x33title\n1 2\t3\n4  5 6\n"s};
}

std::vector<std::string> tfRecordSeeds() {
    const std::string packed = example({{"x", floatFeature({1, 2})}, {"y", int64Feature({150})}});
    const std::string loose = example({{"y", int64Feature({-1}, false)}, {"x", floatFeature({1, 2}, false)}});
    const std::string file = tfRecord(packed) + tfRecord(loose);
    return {'\0' + packed, '\0' + loose, '\1' + file, '\1' + compressed(file), '\1' + compressed(file, Wrapper::Zlib)};
}

std::vector<std::string> npySeeds() {
    return {npy("<f4", "(2, 3)", std::string(24, '\1')), npy(">i2", "(2, 1, 2)", std::string(8, '\1'), true, 2),
            npy("|b1", "()", "\1", false, 3), npy("<f2", "(4,)", std::string(8, '\1'))};
}

std::vector<std::string> traceSeeds() {
    const std::string trace = R"json({"schemaVersion": 1, "baseTimeNanoseconds": 1700000000000000000,
        "deviceProperties": [{"id": 0, "name": "A \u00e9 device"}], "traceEvents": [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "main"}},
        {"ph": "X", "cat": "user_annotation", "name": "step", "pid": 1, "tid": 2, "ts": 0, "dur": 90},
        {"ph": "X", "cat": "cpu_op", "name": "aten::add", "pid": 1, "tid": 2, "ts": 1.5, "dur": 20, "args": {"External id": 1}},
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 1, "tid": 2, "ts": 3, "dur": 4, "args": {"correlation": 7}},
        {"ph": "X", "cat": "kernel", "name": "void add<float>(int)", "pid": 0, "tid": 7, "ts": 9, "dur": 5e0,
         "args": {"device": 0, "stream": 7, "correlation": 7}},
        {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD", "pid": 0, "tid": "stream 7", "ts": 30, "dur": 2, "args": {"bytes": 64}},
        {"ph": "X", "cat": "cuda_runtime", "name": "cudaStreamSynchronize", "pid": 1, "tid": 2, "ts": 29, "dur": 9},
        {"ph": "s", "cat": "ac2g", "id": 7, "pid": 1, "tid": 2, "ts": 3}]})json";
    return {trace, compressed(trace)};
}

} // namespace opscope::fuzz
