#pragma once

#include "views/form/field.h"

namespace opscope::views {

class Document;

/// The values of the workload's parameters, a way to add one, and the sweep of each.
Fields parameterFields(Document& document);

} // namespace opscope::views
