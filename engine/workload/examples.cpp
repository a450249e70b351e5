#include "engine/workload/examples.h"

#include "engine/resources/built_in.h"
#include "engine/workload/workload_file.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace opscope {
namespace {

struct Listing {
    std::string_view key;
    std::string_view group;
};

constexpr std::array kListings{
    Listing{"normalize-width", "Maps"},
    Listing{"normalize-rows", "Maps"},
    Listing{"normalize-ratio", "Maps"},
    Listing{"scale-and-shift", "Maps"},
    Listing{"square", "Maps"},
    Listing{"counted-loop", "Loops"},
    Listing{"host-work-in-a-map", "Devices"},
    Listing{"loop-until-converged", "Devices"},
};

Example loadExample(const Listing& listing) {
    const std::string key(listing.key);
    const std::string path = "examples/" + key + ".json";
    const std::span<const Resource> resources = builtInResources();
    const auto found = std::ranges::find(resources, path, &Resource::path);
    if (found == resources.end()) {
        throw std::logic_error("resources/" + path + " is listed but was not built in");
    }
    return {key, std::string(listing.group), parseWorkload(found->text)};
}

} // namespace

const std::vector<Example>& builtInExamples() {
    static const std::vector<Example> kExamples = [] {
        std::vector<Example> examples(kListings.size());
        std::ranges::transform(kListings, examples.begin(), loadExample);
        return examples;
    }();
    return kExamples;
}

} // namespace opscope
