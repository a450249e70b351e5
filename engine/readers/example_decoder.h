#pragma once

#include "engine/readers/record_format.h"

#include <optional>
#include <string_view>

namespace opscope {

/// Float dtypes read a list of floats, and the others a list of int64.
struct FeatureSpec {
    std::string name;
    TensorType type;
};

/// Takes features out of serialised tf.train.Example messages.
class ExampleDecoder {
public:
    explicit ExampleDecoder(std::vector<FeatureSpec> features);

    /// One part for each feature, valid until the next call. Throws RunError, which names neither file nor record.
    std::span<const RecordPart> decode(std::string_view example);

private:
    struct Slot {
        FeatureSpec spec;
        std::optional<std::string_view> message;
        std::vector<std::byte> elements;
    };

    std::vector<Slot> m_slots;
    std::vector<RecordPart> m_parts;
};

} // namespace opscope
