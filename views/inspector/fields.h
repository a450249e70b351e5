#pragma once

#include "views/inspector/form.h"

#include <string>

namespace opscope::views {

class Document;
class Results;

/// What can be edited of a node. It follows from the op table.
Fields nodeFields(Document& document, const std::string& path, const QStringList& devices);
/// The workload's name, notes and outputs.
Fields workloadFields(Document& document);
/// What the selected point measured of a node, or of the whole workload for the empty path.
Fields measuredFields(const Document& document, const Results& results, const std::string& path);

} // namespace opscope::views
