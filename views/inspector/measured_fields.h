#pragma once

#include "views/form/field.h"

#include <string>

namespace opscope::views {

class Document;
class Results;

/// What the selected point measured of a node, or of the whole workload for the empty path.
Fields measuredFields(const Document& document, const Results& results, const std::string& path);

} // namespace opscope::views
