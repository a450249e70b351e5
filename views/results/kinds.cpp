#include "views/results/kinds.h"

#include "engine/analysis/breakdown.h"
#include "engine/traces/traced_names.h"
#include "views/theme/text.h"

#include <QObject>

#include <algorithm>
#include <array>

namespace opscope::views {
namespace {

using Meaning = std::pair<std::string_view, const char*>;

constexpr std::array<Meaning, 18> kMeanings{{
    {"kernel", "The work itself: an op computing on the host or on a device"},
    {"dispatch", "Getting from one kernel to the next: the overhead that no other part accounts for"},
    {"allocation", "Getting and freeing the memory of tensors"},
    {"graph_building", "Building and planning the graph inside the call"},
    {"launch", "Handing kernels to an accelerator"},
    {"transfer", "Copying between the host and a device"},
    {"sync", "Waiting for a device that is running no kernel"},
    {"queue_wait", "Waiting for another thread or process that is running no kernel"},
    {"host_call", "In a host_call outside its kernels, as when it waits for its lock"},
    {"io", "Reading, writing and serializing"},
    {"sleep", "Waiting in a sleep op"},
    {kHostOpKind, "In an op of PyTorch on the host, outside the ops and the API calls within it"},
    {kApiCallKind, "In a call of CUDA or HIP that is no launch, sync or allocation, such as the host's side of a copy"},
    {kMemsetKind, "Filling memory on a device"},
    {kAnnotationKind, "In a profiler step or a record_function range, outside any op: mostly Python, or loading data"},
    {kPythonKind, "A Python function that was on the stack"},
    {kInPython, "The whole call of a framework or of your own function: its work and its overhead together"},
    {kUnattributed, "The time of the untraced call that the traced parts do not account for"},
}};

} // namespace

QString kindTitle(std::string_view kind) {
    if (kind == kApiCallKind) {
        return QObject::tr("API call");
    }
    if (kind == kInPython) {
        return QObject::tr("in Python");
    }
    return kind == "io" ? "I/O" : toQt(kind).replace('_', ' ');
}

QString kindMeaning(std::string_view kind) {
    const auto* entry = std::ranges::find(kMeanings, kind, &Meaning::first);
    return entry == kMeanings.end() ? QString() : QObject::tr(entry->second);
}

} // namespace opscope::views
