#include "engine/workload/examples.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/resources/built_in.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"

#include <fmt/core.h>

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
    Listing{"three-functions-swept", "Pipelines"},
    Listing{"three-calls", "Pipelines"},
    Listing{"executors", "Pipelines"},
    Listing{"flat-map-or-interleave", "Pipelines"},
    Listing{"csv-pipeline", "Pipelines"},
    Listing{"tfrecord-pipeline", "Pipelines"},
    Listing{"host-work-in-a-map", "Devices"},
    Listing{"loop-until-converged", "Devices"},
};

constexpr std::string_view kExamplesPrefix = "examples/";

bool isData(const Resource& resource) {
    return resource.path.starts_with("examples/data/");
}

bool holds(const std::filesystem::path& file, std::string_view bytes) {
    try {
        return readFile(file, bytes.size()) == bytes;
    } catch (const InputError&) {
        return false;
    }
}

/// Sessions and saved copies name these files, so they go with the user's data and not into the cache.
std::string dataFolder() {
    try {
        return unpackExampleData(userDataFolder() / "examples").string();
    } catch (const Error&) {
        // A home that cannot be written must not keep the programs from starting.
        try {
            static const TemporaryFolder kFallback;
            return unpackExampleData(kFallback.path()).string();
        } catch (const Error&) {
            return {}; // The checker then names the missing file.
        }
    }
}

Example loadExample(const Listing& listing) {
    const std::string key(listing.key);
    const std::string path = std::string(kExamplesPrefix) + key + ".json";
    const std::span<const Resource> resources = builtInResources();
    const auto found = std::ranges::find(resources, path, &Resource::path);
    if (found == resources.end()) {
        throw std::logic_error("resources/" + path + " is listed but was not built in");
    }
    Example example{key, std::string(listing.group), parseWorkload(found->text)};
    if (namesFiles(example.workload)) {
        static const std::string kFolder = dataFolder();
        example.workload.folder = kFolder;
    }
    return example;
}

} // namespace

std::filesystem::path unpackExampleData(const std::filesystem::path& parent) {
    std::vector<Resource> files;
    std::ranges::copy_if(builtInResources(), std::back_inserter(files), isData);
    std::string all;
    for (const Resource& file : files) {
        all.append(file.path).append(file.text);
    }
    const std::filesystem::path folder = parent / fmt::format("{:016x}", std::hash<std::string>()(all));
    for (const Resource& file : files) {
        const std::filesystem::path path = folder / file.path.substr(kExamplesPrefix.size());
        if (!holds(path, file.text)) {
            std::error_code ignored; // Writing the file reports it.
            std::filesystem::create_directories(path.parent_path(), ignored);
            writeFileAtomically(path, file.text);
        }
    }
    return folderOfFile(folder / "data");
}

const std::vector<Example>& builtInExamples() {
    static const std::vector<Example> kExamples = [] {
        std::vector<Example> examples(kListings.size());
        std::ranges::transform(kListings, examples.begin(), loadExample);
        return examples;
    }();
    return kExamples;
}

} // namespace opscope
