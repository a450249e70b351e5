#pragma once

#include "engine/check/attributes.h"
#include "engine/readers/csv/csv_options.h"
#include "engine/readers/example_decoder.h"

/// Everything here throws OperandError.
namespace opscope {

CsvOptions csvOptionsOf(const Attributes& attributes);
std::vector<FeatureSpec> featuresOf(const Attributes& attributes, const Scope& scope, const Params& params);

} // namespace opscope
