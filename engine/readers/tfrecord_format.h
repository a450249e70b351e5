#pragma once

#include "engine/readers/example_decoder.h"

namespace opscope {

/// Records of tf.train.Example, plain or wrapped in GZIP or ZLIB. Both checksums of each record are verified.
std::shared_ptr<const RecordFormat> makeTfRecordFormat(std::vector<FeatureSpec> features);
/// Of a format that the function above has made.
const std::vector<FeatureSpec>& featuresOfTfRecordFormat(const RecordFormat& format);

enum class Packing : std::uint8_t { None, Gzip, Zlib };

/// Throws Error.
Packing packingOfTfRecord(const std::string& path);

} // namespace opscope
