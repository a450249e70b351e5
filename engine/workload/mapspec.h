#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// One term of a spec, such as `m[i, :]`.
struct SpecArray {
    std::string name;
    /// One for each leading axis. That of a `:` is empty.
    std::vector<std::string> indices;
    /// Where the name starts in the text, in bytes.
    std::size_t offset = 0;
};

/// pipefunc's index notation: `c[k], x[i], m[i, :] -> d[i, k]`.
struct MapSpec {
    std::vector<SpecArray> inputs;
    /// Their names are only labels. There is at least one, and all have the same indices: each of the inputs' once.
    std::vector<SpecArray> outputs;

    const std::vector<std::string>& indices() const { return outputs.front().indices; }
};

/// Throws InputError if the text is malformed, or its two sides do not fit together.
MapSpec parseMapSpec(std::string_view text);
std::string formatMapSpec(const MapSpec& spec);

/// The terms on the left, as far as the text can be read. It never throws, so an unfinished spec keeps its wires.
std::vector<SpecArray> mapSpecInputs(std::string_view text);

} // namespace opscope
