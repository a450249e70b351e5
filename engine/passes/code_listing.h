#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

enum class CodeLanguage : std::uint8_t { Plan, C, OpenCl, Cuda, Python };

/// In the order of the enum.
inline constexpr std::array<std::string_view, 5> kCodeLanguageNames{"plan", "c", "opencl", "cuda", "python"};

/// Says that a line does work for one op of one drawn node. A line of a fused kernel often has several.
struct LineOwner {
    /// From 0.
    std::int64_t line = 0;
    std::string node;
    std::string op;

    bool operator==(const LineOwner&) const = default;
};

/// A plan or a generated kernel, as text for people.
struct CodeListing {
    /// For scripts, and unique within a point: "vectorize_maps", "kernel0".
    std::string name;
    std::string title;
    std::string summary;
    CodeLanguage language = CodeLanguage::Plan;
    std::string text;
    /// By rising line.
    std::vector<LineOwner> owners;

    bool operator==(const CodeListing&) const = default;
};

} // namespace opscope
