#pragma once

#include "engine/readers/example_decoder.h"

namespace opscope {

/// Records of tf.train.Example, plain or wrapped in GZIP or ZLIB. Both checksums of each record are verified.
std::shared_ptr<const RecordFormat> makeTfRecordFormat(std::vector<FeatureSpec> features);

} // namespace opscope
