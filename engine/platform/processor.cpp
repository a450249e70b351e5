#include "engine/platform/processor.h"

#include <fstream>
#include <initializer_list>

namespace opscope {
namespace {

/// The first of these fields that is there; their names differ between architectures.
std::string cpuInfoField(std::initializer_list<std::string_view> keys) {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        for (const std::string_view key : keys) {
            if (line.starts_with(key) && colon != std::string::npos) {
                return line.substr(colon + 2);
            }
        }
    }
    return {};
}

} // namespace

std::string processorModel() {
    const std::string model = cpuInfoField({"model name", "Model", "CPU part"});
    return model.empty() ? "unknown processor" : model;
}

std::string processorFeatures() {
    return cpuInfoField({"flags", "Features"});
}

} // namespace opscope
