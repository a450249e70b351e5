#pragma once

#include "engine/readers/file_tensor.h"

namespace opscope {

/// Reads versions 1 to 3 of NumPy's format, and widens narrow dtypes. Throws InputError if the header is wrong or
/// does not fit the file's size.
FileTensor readNpy(const std::string& path, std::int64_t maxBytes);

} // namespace opscope
