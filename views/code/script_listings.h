#pragma once

#include "engine/passes/code_listing.h"
#include "views/results/choices.h"

namespace opscope {
struct Workload;
}

namespace opscope::views {

/// One framework's script for a workload, and its other ways.
struct WrittenScript {
    /// Those that suit the workload come first.
    std::vector<ListEntry> ways;
    QString way;
    /// Without text if that way cannot express the workload.
    CodeListing listing;
    QString whyNot;
};

/// At the workload's own parameters. Without a way of that framework it takes the usual one. Throws an InputError for
/// a faulty workload.
WrittenScript writtenScript(const Workload& workload, const QString& framework, const QString& way);

} // namespace opscope::views
