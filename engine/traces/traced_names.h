#pragma once

#include <string>
#include <string_view>

namespace opscope {

/// The kinds of ops and spans that only an imported trace has.
inline constexpr std::string_view kHostOpKind = "host_op";
inline constexpr std::string_view kApiCallKind = "api_call";
inline constexpr std::string_view kMemsetKind = "memset";
inline constexpr std::string_view kAnnotationKind = "annotation";
inline constexpr std::string_view kPythonKind = "python";

inline constexpr std::size_t kLongestNameInToolTip = 600;

/// Host ops and annotations are the nodes of a trace, which the calls inside them and their kernels belong to.
constexpr bool isOwnNode(std::string_view kind) {
    return kind == kHostOpKind || kind == kAnnotationKind;
}

/// "launch", "sync", "allocation" or kApiCallKind, for a function of CUDA or HIP.
std::string_view kindOfApiCall(std::string_view name);

/// Without the step numbers and addresses that differ between two traces of one model.
std::string stableName(std::string_view name);

/// For a label: a C++ kernel without its return type, namespaces and parameters, and any name cut to `most`
/// characters. A workload's own ops stay as they are.
std::string shortOpName(std::string_view name, std::size_t most = 56);

/// Cut to `most` characters, of which the last is then "…".
std::string cutName(std::string_view name, std::size_t most);

} // namespace opscope
