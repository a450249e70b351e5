#pragma once

#include "views/form/field.h"

#include <string>

namespace opscope::views {

class Document;

/// What can be edited of a node. It follows from the op table.
Fields nodeFields(Document& document, const std::string& path, const QStringList& devices);
/// The workload's name, notes and outputs.
Fields workloadFields(Document& document);

} // namespace opscope::views
