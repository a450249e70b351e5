#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace opscope {

/// A span as PyTorch's profiler writes it. Times are microseconds, and `thread` and `arguments` are JSON.
inline std::string traceEvent(std::string_view category, std::string_view name, std::string_view thread, auto start,
                              auto duration, std::string_view arguments = "") {
    return fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": {}, "ts": {}, "dur": {}, )"
                       R"("args": {{{}}}}})",
                       category, name, thread, start, duration, arguments);
}

inline std::string correlated(int id, int stream = 7, int device = 0) {
    return fmt::format(R"("correlation": {}, "stream": {}, "device": {}, "bytes": 64, "External id": 1)", id, stream,
                       device);
}

inline std::string traceOf(const std::vector<std::string>& events) {
    return fmt::format(R"({{"deviceProperties": [{{"id": 0, "name": "Test <b>GPU</b>", "numSms": 4}}], )"
                       R"("cuda_runtime_version": 12040, "traceEvents": [{}]}})",
                       fmt::join(events, ",\n"));
}

inline constexpr std::string_view kLongKernel =
    "void at::native::(anonymous namespace)::apply<4, at::Relu<float> >(int, at::Array<char*, 2>)";

/// One step of 100 µs, out of order. Kernels run from 20 to 45 and from 60 to 70, a copy from 40 to 50, and a memset
/// from 55 to 57.
inline std::string madeTrace(int step = 1) {
    return traceOf({
        traceEvent("kernel", kLongKernel, "7", 60, 10, correlated(3)),
        traceEvent("cuda_runtime", "cudaLaunchKernel", "1", 14, 4, correlated(1)),
        traceEvent("cpu_op", "aten::addmm", "1", 12, 8),
        traceEvent("cpu_op", "aten::linear", "1", 10, 20),
        traceEvent("kernel", "gemm", "7", 20, 25, correlated(1)),
        traceEvent("cuda_runtime", "cudaMemcpyAsync", "1", 22, 2, correlated(2)),
        traceEvent("gpu_memcpy", "Memcpy HtoD (Pinned -> Device)", "9", 40, 10, correlated(2, 9)),
        traceEvent("cpu_op", "aten::relu", "1", 50, 10),
        traceEvent("cuda_runtime", "cudaMemsetAsync", "1", 51, 1, correlated(4)),
        traceEvent("gpu_memset", "Memset (Device)", "7", 55, 2, correlated(4)),
        traceEvent("cuda_driver", "cuLaunchKernel", "1", 53, 5, correlated(3)),
        traceEvent("cuda_runtime", "cudaDeviceSynchronize", "1", 62, 13, correlated(5)),
        traceEvent("cuda_sync", "Context Sync", "-1", 62, 13, correlated(5)),
        traceEvent("gpu_user_annotation", "forward", "7", 20, 50),
        traceEvent("user_annotation", fmt::format("ProfilerStep#{}", step), "1", 0, 100),
        R"({"ph": "s", "id": 1, "pid": 1, "tid": 1, "ts": 14, "cat": "ac2g", "name": "ac2g"})",
    });
}

} // namespace opscope
