#include "engine/readers/example_decoder.h"

#include "engine/errors.h"
#include "engine/readers/element.h"
#include "engine/readers/little_endian.h"
#include "engine/workload/source_text.h"

#include <fmt/format.h>

#include <array>

namespace opscope {
namespace {

enum class Wire : std::uint8_t { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 };
/// The numbers of the fields of a Feature.
enum class Kind : std::uint8_t { None, Bytes, Float, Int64 };
constexpr std::array<std::string_view, 4> kKindNames{"nothing", "bytes", "float32 values", "int64 values"};

[[noreturn]] void refuseMessage() {
    throw RunError("its checksums are right, but it is not a tf.train.Example");
}

std::uint64_t takeVarint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        value |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    refuseMessage();
}

std::string_view takeBytes(std::string_view& bytes, std::uint64_t count) {
    if (count > bytes.size()) {
        refuseMessage();
    }
    const std::string_view taken(bytes.data(), count);
    bytes.remove_prefix(count);
    return taken;
}

struct Field {
    std::uint64_t number;
    Wire wire;
    /// Without tag and length, so that one value looks like a packed list of one.
    std::string_view bytes;

    bool isMessage(std::uint64_t wanted) const { return number == wanted && wire == Wire::Delimited; }
};

[[gnu::always_inline]] inline Field takeField(std::string_view& message) {
    const std::uint64_t tag = takeVarint(message);
    Field field{tag >> 3U, static_cast<Wire>(tag & 7U), message};
    if (field.wire == Wire::Delimited) {
        field.bytes = takeBytes(message, takeVarint(message));
    } else if (field.wire == Wire::Varint) {
        takeVarint(message);
        field.bytes.remove_suffix(message.size());
    } else if (field.wire == Wire::Fixed32 || field.wire == Wire::Fixed64) {
        field.bytes = takeBytes(message, field.wire == Wire::Fixed32 ? 4 : 8);
    } else {
        refuseMessage();
    }
    return field;
}

template <class Visitor>
void forEachField(std::string_view message, const Visitor& visit) {
    while (!message.empty()) {
        visit(takeField(message));
    }
}

template <class Visitor>
void forEachMessage(std::string_view message, std::uint64_t number, const Visitor& visit) {
    forEachField(message, [&](const Field& field) {
        if (field.isMessage(number)) {
            visit(field.bytes);
        }
    });
}

/// Calls `visit` with each key and its Feature.
template <class Visitor>
void forEachFeature(std::string_view example, const Visitor& visit) {
    forEachMessage(example, 1, [&](std::string_view features) {
        forEachMessage(features, 1, [&](std::string_view entry) {
            std::string_view key;
            std::string_view feature;
            forEachField(entry, [&](const Field& field) {
                key = field.isMessage(1) ? field.bytes : key;
                feature = field.isMessage(2) ? field.bytes : feature;
            });
            visit(key, feature);
        });
    });
}

[[noreturn]] void refuseAbsent(const std::string& name, std::string_view example) {
    constexpr std::size_t kMostShown = 12;
    std::vector<std::string> names;
    forEachFeature(example, [&](std::string_view key, std::string_view) {
        if (names.size() <= kMostShown) {
            names.push_back(names.size() < kMostShown ? quoteForMessage(key) : "...");
        }
    });
    throw RunError(fmt::format("it has no feature {} (it has {}{})", quoteForMessage(name), fmt::join(names, ", "),
                               names.empty() ? "none" : ""));
}

/// Counts all values of one Feature, and keeps as many as its shape has room for.
template <class T>
class ListReader {
public:
    ListReader(const FeatureSpec& spec, std::vector<std::byte>& storage, std::string_view feature)
        : m_spec(spec), m_wanted(static_cast<std::size_t>(spec.type.shape.count())),
          // A value takes at least a byte, which bounds the memory by the record whatever the shape says.
          m_room(std::min(m_wanted, feature.size())) {
        storage.resize(std::max<std::size_t>(m_room, 1) * sizeof(T));
        m_elements = reinterpret_cast<T*>(storage.data());
    }

    void read(std::string_view feature) {
        Kind kind = Kind::None;
        forEachField(feature, [&](const Field& list) {
            if (list.wire != Wire::Delimited || list.number == 0 || list.number >= kKindNames.size()) {
                return;
            }
            // As in any oneof, the last kind counts.
            m_count = kind == static_cast<Kind>(list.number) ? m_count : 0;
            kind = static_cast<Kind>(list.number);
            if (kind == kKind) {
                forEachField(list.bytes, [&](const Field& values) { append(values); });
            }
        });
        if (kind != kKind && kind != Kind::None) {
            refuse(fmt::format("holds {}, which cannot be read as {}", kKindNames[static_cast<std::size_t>(kind)],
                               dtypeName(m_spec.type.dtype)));
        }
        if (m_count != m_wanted) {
            refuse(fmt::format("has {} value(s), but the shape {} needs {}", m_count, describe(m_spec.type.shape),
                               m_wanted));
        }
    }

private:
    static constexpr Kind kKind = std::is_floating_point_v<T> ? Kind::Float : Kind::Int64;

    void append(const Field& field) {
        if (field.number != 1) {
            return;
        }
        if (field.wire != Wire::Delimited && field.wire != (kKind == Kind::Float ? Wire::Fixed32 : Wire::Varint)) {
            refuseMessage();
        }
        if constexpr (kKind == Kind::Float) {
            appendFloats(field.bytes);
        } else {
            appendIntegers(field.bytes);
        }
    }

    void appendFloats(std::string_view values) {
        if (values.size() % sizeof(float) != 0) {
            refuseMessage();
        }
        const std::size_t count = values.size() / sizeof(float);
        if (m_count + count <= m_room) {
            T* target = m_elements + m_count;
            for (std::size_t index = 0; index < count; ++index) {
                target[index] = loadLittleEndian<float>(values.data() + (index * sizeof(float)));
            }
        }
        m_count += count;
    }

    void appendIntegers(std::string_view values) {
        for (; !values.empty(); ++m_count) {
            const auto number = static_cast<std::int64_t>(takeVarint(values));
            if (m_count < m_room && !convertNumber(number, m_elements[m_count])) {
                refuse(fmt::format("holds {}, which does not fit {}", number, dtypeName(m_spec.type.dtype)));
            }
        }
    }

    [[noreturn]] void refuse(const std::string& problem) const {
        throw RunError(fmt::format("the feature {} {}", quoteForMessage(m_spec.name), problem));
    }

    const FeatureSpec& m_spec;
    std::size_t m_wanted;
    std::size_t m_room;
    std::size_t m_count = 0;
    T* m_elements = nullptr;
};

} // namespace

ExampleDecoder::ExampleDecoder(std::vector<FeatureSpec> features) {
    for (FeatureSpec& spec : features) {
        m_parts.push_back({nullptr, spec.type.shape.count()});
        m_slots.push_back({.spec = std::move(spec)});
    }
}

std::span<const RecordPart> ExampleDecoder::decode(std::string_view example) {
    for (Slot& slot : m_slots) {
        slot.message.reset();
    }
    forEachFeature(example, [&](std::string_view key, std::string_view feature) {
        for (Slot& slot : m_slots) {
            if (slot.spec.name == key) {
                slot.message = feature;
            }
        }
    });
    for (std::size_t index = 0; index < m_slots.size(); ++index) {
        Slot& slot = m_slots[index];
        if (!slot.message) {
            refuseAbsent(slot.spec.name, example);
        }
        visitDType(slot.spec.type.dtype,
                   [&]<class T>(T) { ListReader<T>(slot.spec, slot.elements, *slot.message).read(*slot.message); });
        m_parts[index].data = slot.elements.data();
    }
    return m_parts;
}

} // namespace opscope
