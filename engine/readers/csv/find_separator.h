#pragma once

#include "engine/readers/csv/sample.h"

namespace opscope {

/// The rows as split by the separator that explains them best. Throws InputError if two explain them equally well.
Sample findSeparator(const Prefix& prefix);

} // namespace opscope
