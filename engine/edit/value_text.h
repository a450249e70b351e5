#pragma once

#include "engine/workload/workload.h"

#include <string>
#include <string_view>
#include <vector>

// Values as a person types and reads them: `[n * 2, 16]` where the file has `["n * 2", 16]`.

namespace opscope {

struct AttributeSpec;

std::string valueText(const JsonValue& value);
/// "1, 16, 256".
std::string listText(const JsonList& values);
/// The trimmed parts between the commas that stand outside brackets.
std::vector<std::string> splitList(std::string_view text);

/// A number or a boolean if the text is one, null if it is blank, else the text itself.
JsonValue parseScalarText(std::string_view text);
/// As an editor shows it, and as parseAttributeText reads it back: a tab as separator is `tab`.
std::string attributeText(const AttributeSpec& attribute, const JsonValue& value);
/// Text that does not fit the attribute is kept, for the checker to explain. Broken JSON throws InputError.
JsonValue parseAttributeText(const AttributeSpec& attribute, std::string_view text);
/// "1, 16, 256", or "1..4096 x4" for a geometric series of whole numbers. Throws InputError.
JsonList parseSweepText(const Params& params, std::string_view param, std::string_view text);

} // namespace opscope
