#include "engine/readers/tfrecord_format.h"

#include "engine/errors.h"
#include "engine/platform/input_file.h"
#include "engine/readers/crc32c.h"
#include "engine/readers/little_endian.h"
#include "engine/readers/read_buffer.h"

#include <fmt/core.h>

namespace opscope {
namespace {

constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kChecksumBytes = 4;
constexpr std::size_t kHeaderBytes = kLengthBytes + kChecksumBytes;
/// Bounds what a small compressed file can make the reader hold.
constexpr std::uint64_t kMaxRecordBytes = 1U << 30U;

/// Whether the first `count` bytes are followed by their checksum.
bool isIntact(std::string_view bytes, std::size_t count) {
    return maskedCrc32c(bytes.substr(0, count)) == loadLittleEndian<std::uint32_t>(&bytes[count]);
}

Packing packingOf(ReadBuffer& buffer) {
    // A length can look like either wrapper, so its checksum is tried first.
    if (buffer.fill(kHeaderBytes) && isIntact(buffer.bytes(), kLengthBytes)) {
        return Packing::None;
    }
    if (startsAsGzip(buffer.bytes())) {
        return Packing::Gzip;
    }
    return startsAsZlib(buffer.bytes()) ? Packing::Zlib : Packing::None;
}

class TfRecordReader : public RecordReader {
public:
    TfRecordReader(const std::string& path, const std::vector<FeatureSpec>& features)
        : m_path(path), m_buffer(openBytes(path)), m_decoder(features) {
        if (packingOf(m_buffer) != Packing::None) {
            m_buffer = unpack(std::move(m_buffer), path);
        } else {
            m_plainBytes = InputFile(path).sizeBytes();
        }
    }

    std::span<const RecordPart> next() override {
        ++m_record;
        if (!m_buffer.fill(kHeaderBytes)) {
            if (m_buffer.bytes().empty()) {
                return {};
            }
            refuse("the file is truncated in the middle of the record's length");
        }
        const std::size_t length = readLength();
        const std::size_t total = kHeaderBytes + length + kChecksumBytes;
        if (!m_buffer.fill(total)) {
            refuseTruncated(length);
        }
        const std::string_view data = m_buffer.bytes().substr(kHeaderBytes);
        if (!isIntact(data, length)) {
            refuse("the checksum of its data is wrong, so the file is corrupt");
        }
        try {
            const std::span<const RecordPart> parts = m_decoder.decode(data.substr(0, length));
            m_buffer.consume(total);
            return parts;
        } catch (const RunError& error) {
            refuse(error.problem());
        }
    }

private:
    std::size_t readLength() const {
        if (!isIntact(m_buffer.bytes(), kLengthBytes)) {
            refuse(fmt::format("the checksum of its length is wrong, so the file is corrupt{}",
                               m_record == 1 ? " or is no TFRecord file" : ""));
        }
        const auto length = loadLittleEndian<std::uint64_t>(m_buffer.bytes().data());
        if (m_plainBytes && length > static_cast<std::uint64_t>(*m_plainBytes - m_buffer.offset())) {
            refuseTruncated(length);
        }
        if (length > kMaxRecordBytes) {
            refuse(fmt::format("it claims {} bytes, but a record may have at most {}", length, kMaxRecordBytes));
        }
        return length;
    }

    [[noreturn]] void refuseTruncated(std::uint64_t length) const {
        refuse(fmt::format("the file is truncated: it ends before the record's {} bytes and checksum do", length));
    }

    [[noreturn]] void refuse(const std::string& problem) const {
        throw RunError(fmt::format("'{}', record {} at offset {}{}: {}", m_path, m_record, m_buffer.offset(),
                                   m_plainBytes ? "" : " of the unpacked data", problem));
    }

    std::string m_path;
    ReadBuffer m_buffer;
    ExampleDecoder m_decoder;
    /// The size of a file that is not compressed.
    std::optional<std::int64_t> m_plainBytes;
    std::int64_t m_record = 0;
};

class TfRecordFormat : public RecordFormat {
public:
    explicit TfRecordFormat(std::vector<FeatureSpec> features) : m_features(std::move(features)) {}

    const std::vector<FeatureSpec>& features() const { return m_features; }

    std::vector<TensorType> partTypes(const std::string& path) const override {
        if (!path.empty()) {
            const InputFile readable(path);
        }
        std::vector<TensorType> types;
        types.reserve(m_features.size());
        for (const FeatureSpec& feature : m_features) {
            types.push_back(feature.type);
        }
        return types;
    }

    std::unique_ptr<RecordReader> open(const std::string& path) const override {
        return std::make_unique<TfRecordReader>(path, m_features);
    }

private:
    std::vector<FeatureSpec> m_features;
};

} // namespace

std::shared_ptr<const RecordFormat> makeTfRecordFormat(std::vector<FeatureSpec> features) {
    return std::make_shared<const TfRecordFormat>(std::move(features));
}

const std::vector<FeatureSpec>& featuresOfTfRecordFormat(const RecordFormat& format) {
    return dynamic_cast<const TfRecordFormat&>(format).features();
}

Packing packingOfTfRecord(const std::string& path) {
    ReadBuffer buffer = openBytes(path);
    return packingOf(buffer);
}

} // namespace opscope
