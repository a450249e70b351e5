#pragma once

#include "engine/readers/record_format.h"

namespace opscope {

/// One vector for each row of a query. The SQLite file is never written, and nothing is created beside it.
std::shared_ptr<const RecordFormat> makeSqlFormat(std::string query, DType dtype);

} // namespace opscope
