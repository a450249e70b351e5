#pragma once

#include <string>
#include <vector>

namespace opscope {

/// A workload with one plain cause.
struct PlantedCause {
    std::string cause;
    std::string node;
    std::string device;
    /// The last is y.
    std::string nodes;
};

inline const std::string kLargeMap = R"j({"id": "x", "op": "uniform", "shape": [262144, 16]},
    {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["r"], "outputs": ["z"],
     "nodes": [{"id": "z", "op": "expr", "text": "(r - mean(r)) / (std(r) + 1e-6)"}]}})j";

inline std::string stageOf(const std::string& id, const std::string& input, const std::string& formula) {
    return R"({"id": ")" + id + R"(", "op": "data.map", "inputs": [")" + input + R"("], "body": {"args": ["i"],
        "outputs": ["z"], "nodes": [{"id": "z", "op": "expr", "text": ")" +
           formula + R"("}]}}, )";
}

inline std::vector<PlantedCause> plantedCauses() {
    return {
        {"host_call", "y/h", "opencl:0", R"j({"id": "x", "op": "uniform", "shape": [64, 16]},
            {"id": "y", "op": "map", "inputs": ["x"], "body": {"args": ["r"], "outputs": ["z"], "nodes": [
              {"id": "a", "op": "expr", "text": "r * 2 + 1"}, {"id": "z", "op": "expr", "text": "h - mean(h)"},
              {"id": "h", "op": "host_call", "inputs": ["a"], "body": {"args": ["v"], "outputs": ["s"],
               "nodes": [{"id": "s", "op": "sort", "inputs": ["v"]}]}}]}})j"},
        {"sync", "y", "opencl:0", R"j({"id": "x", "op": "uniform", "shape": [16]},
            {"id": "y", "op": "while", "inputs": ["x"], "test": "max(v) > 0.01", "body": {"args": ["v"], "outputs": ["z"],
             "nodes": [{"id": "z", "op": "expr", "text": "v * 0.9"}]}})j"},
        {"bottleneck", "c", "cpu",
         R"({"id": "r", "op": "data.range", "inputs": [16]}, )" + stageOf("a", "r", "i + 1") +
             stageOf("b", "a", "i * 2") + stageOf("c", "b", "sleep(i, us=1000)") + stageOf("d", "c", "i + 1") +
             stageOf("e", "d", "i * 2") + R"({"id": "y", "op": "data.collect", "inputs": ["e"]})"},
        {"lock", "m/h", "cpu", R"({"id": "r", "op": "data.range", "inputs": [16]},
            {"id": "m", "op": "data.map", "inputs": ["r"], "parallel": 4, "body": {"args": ["i"], "outputs": ["h"], "nodes": [
              {"id": "h", "op": "host_call", "lock": true, "inputs": ["i"], "body": {"args": ["v"], "outputs": ["s"],
               "nodes": [{"id": "s", "op": "sleep", "us": 1000, "inputs": ["v"]}]}}]}},
            {"id": "y", "op": "data.collect", "inputs": ["m"]})"},
        {"executor", "y", "cpu", R"({"id": "x", "op": "uniform", "shape": [256]},
            {"id": "y", "op": "mapspec", "spec": "x[i] -> y[i]", "executor": "processes", "workers": 2,
             "body": {"outputs": ["z"], "nodes": [{"id": "z", "op": "neg", "inputs": ["x"]}]}})"},
    };
}

} // namespace opscope
