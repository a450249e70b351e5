#pragma once

#include "engine/platform/files.h"

#include <memory>

namespace opscope {

/// A folder with a few float32 numbers in each format: rows.npy, rows.csv, more.csv, rows.tfrecord (the feature `x`, of
/// two numbers) and rows.db (the table `samples`). Throws RunError.
std::shared_ptr<const TemporaryFolder> writeSampleFiles();

} // namespace opscope
