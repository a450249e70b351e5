#pragma once

#include "engine/readers/crc32c.h"

#include <zlib.h>

#include <string>
#include <vector>

/// The bytes of data files, for tests and benchmarks. All is inline, so that any suite can include it.
namespace opscope::writers {

template <class T>
std::string bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline std::string varint(std::uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7U) {
        bytes += static_cast<char>(value | 0x80U);
    }
    return bytes + static_cast<char>(value);
}

/// A length-delimited field of a protocol buffer.
inline std::string field(unsigned number, const std::string& bytes) {
    return varint((number << 3U) | 2U) + varint(bytes.size()) + bytes;
}

inline std::string floatFeature(const std::vector<float>& values, bool isPacked = true) {
    std::string list;
    for (const float value : values) {
        list += (isPacked ? "" : "\x0D") + bytesOf<float>({value});
    }
    return field(2, isPacked ? field(1, list) : list);
}

inline std::string int64Feature(const std::vector<std::int64_t>& values, bool isPacked = true) {
    std::string list;
    for (const std::int64_t value : values) {
        list += (isPacked ? "" : "\x08") + varint(static_cast<std::uint64_t>(value));
    }
    return field(3, isPacked ? field(1, list) : list);
}

/// A tf.train.Example from names and features.
inline std::string example(const std::vector<std::pair<std::string, std::string>>& features) {
    std::string entries;
    for (const auto& [name, feature] : features) {
        entries += field(1, field(1, name) + field(2, feature));
    }
    return field(1, entries);
}

inline std::string withChecksum(const std::string& bytes) {
    return bytes + bytesOf<std::uint32_t>({maskedCrc32c(bytes)});
}

/// A TFRecord file is these, one after another.
inline std::string tfRecord(const std::string& data) {
    return withChecksum(bytesOf<std::uint64_t>({data.size()})) + withChecksum(data);
}

enum class Wrapper : std::uint8_t { Gzip, Zlib };

inline std::string compressed(std::string bytes, Wrapper wrapper = Wrapper::Gzip) {
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + (wrapper == Wrapper::Gzip ? 16 : 0), MAX_MEM_LEVEL,
                 Z_DEFAULT_STRATEGY);
    std::string packed(deflateBound(&stream, bytes.size()) + 32, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

inline std::string npyWithHeader(std::string header, const std::string& data, int version = 1) {
    const std::size_t lengthBytes = version == 1 ? 2 : 4;
    header += std::string(63 - ((8 + lengthBytes + header.size()) % 64), ' ') + "\n";
    return std::string("\x93NUMPY") + static_cast<char>(version) + '\0' +
           bytesOf<std::uint64_t>({header.size()}).substr(0, lengthBytes) + header + data;
}

/// As in npy("<f4", "(2, 3)", bytesOf(values)).
inline std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                       bool isFortranOrder = false, int version = 1) {
    return npyWithHeader("{'descr': '" + descr + "', 'fortran_order': " + (isFortranOrder ? "True" : "False") +
                             ", 'shape': " + shape + ", }",
                         data, version);
}

} // namespace opscope::writers
