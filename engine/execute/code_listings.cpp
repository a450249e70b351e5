#include "engine/execute/code_listings.h"

#include "engine/devices/device_set.h"
#include "engine/execute/fused_kernels.h"
#include "engine/execute/runtime.h"
#include "engine/passes/plan_text.h"
#include "kernels/codegen/device_generator.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

CodeListing titled(CodeListing listing, std::string_view name, std::string_view title, std::string_view summary) {
    listing.name = name;
    listing.title = title;
    listing.summary = summary;
    return listing;
}

CodeListing listingOf(const GeneratedKernel& kernel, const SiteTable& sites, const Site& whole) {
    const std::size_t blankLines = kernel.source.find_first_not_of('\n');
    CodeListing listing{.text = kernel.source.substr(blankLines)};
    const auto own = [&](std::int64_t line, const Site& site) {
        LineOwner owner{line, site.node, site.op};
        if (listing.owners.empty() || listing.owners.back() != owner) {
            listing.owners.push_back(std::move(owner));
        }
    };
    // The kernel's own head is the first line that opens a block; helpers take one line each.
    own(std::ranges::count(listing.text.substr(0, listing.text.find("{\n")), '\n'), whole);
    for (const LineSite& mark : kernel.lineSites) {
        own(mark.line - static_cast<std::int64_t>(blankLines), sites[mark.site]);
    }
    return listing;
}

/// The kernels of one node, which has several if a device has run it at sizes that call for different forms.
std::vector<const GeneratedKernel*> kernelsOf(const Node& fused, const PlanContext& context) {
    if (fused.place == Place::Host) {
        return {&context.fusedKernels->of(fused).generated};
    }
    std::vector<const GeneratedKernel*> kernels;
    for (auto [entry, end] = context.deviceKernels.equal_range(&fused); entry != end; ++entry) {
        for (const GeneratedKernel* form : entry->second->generated()) {
            if (std::ranges::count(kernels, form->source, &GeneratedKernel::source) == 0) {
                kernels.push_back(form);
            }
        }
    }
    return kernels;
}

CodeLanguage languageAt(Place place, const DeviceSet& devices) {
    if (place == Place::Host) {
        return CodeLanguage::C;
    }
    return devices.accelerator(place).traits().language == DeviceLanguage::Cuda ? CodeLanguage::Cuda
                                                                                : CodeLanguage::OpenCl;
}

CodeListing preludeAt(Place place, const DeviceSet& devices) {
    const std::string& device = devices.device(place).name();
    return {.name = "prelude_" + device,
            .title = "Prelude for " + device,
            .summary = "The types, macros and helpers that the compiler reads before the kernels.",
            .language = languageAt(place, devices),
            .text = kernelPrelude(place == Place::Host ? hostDialect()
                                                       : deviceDialect(devices.accelerator(place).traits()))};
}

} // namespace

std::vector<CodeListing> listPlans(const Program& program, std::span<const GraphPass> passes, const Graph& planned,
                                   const Runtime& runtime) {
    std::vector<CodeListing> listings{titled(describePlan(program.graph, program, program.sites), "drawn", "As drawn",
                                             "The workload with its types checked and its formulas expanded.")};
    SiteTable sites = runtime.sites();
    Graph graph;
    for (const GraphPass& pass : passes) {
        const bool isLast = &pass == &passes.back() && !runtime.usesAccelerators();
        if (!isLast) {
            graph = pass.run(&pass == passes.data() ? program.graph : graph, sites);
        }
        listings.push_back(
            titled(describePlan(isLast ? planned : graph, program, sites), pass.name, pass.title, pass.summary));
    }
    if (runtime.usesAccelerators()) {
        std::vector<std::string> devices;
        for (const Place place : runtime.devices().places()) {
            devices.push_back(runtime.devices().device(place).name());
        }
        listings.push_back(titled(describePlan(planned, program, sites, devices), "place_ops", "Place ops",
                                  "Gives each op a device, and copies each value to where it is needed."));
    }
    return listings;
}

std::vector<CodeListing> listKernels(const Graph& planned, const PlanContext& context) {
    const SiteTable& sites = context.runtime.sites();
    const DeviceSet& devices = context.runtime.devices();
    std::vector<CodeListing> listings;
    std::vector<Place> places;
    forEachNode(planned.root, [&](const Node& node) {
        if (node.op != OpCode::Fused) {
            return;
        }
        const Site& site = sites[node.site];
        for (const GeneratedKernel* kernel : kernelsOf(node, context)) {
            listings.push_back(titled(listingOf(*kernel, sites, site), fmt::format("kernel{}", listings.size()),
                                      fmt::format("Kernel {}: {}", listings.size(), site.node),
                                      fmt::format("On {}, {}.", devices.device(node.place).name(), site.reason)));
            listings.back().language = languageAt(node.place, devices);
            places.push_back(node.place);
        }
    });
    for (const Place place : devices.places()) {
        if (std::ranges::count(places, place) > 0) {
            listings.push_back(preludeAt(place, devices));
        }
    }
    return listings;
}

} // namespace opscope
