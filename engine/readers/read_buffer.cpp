#include "engine/readers/read_buffer.h"

#include "engine/errors.h"
#include "engine/platform/input_file.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace opscope {
namespace {

/// Large enough to hide the cost of a system call, and small enough to stay in the processor's cache.
constexpr std::size_t kChunkBytes = 128 << 10;

class PlainFileSource : public ByteSource {
public:
    explicit PlainFileSource(const std::string& path) : m_file(path) {}
    std::size_t read(std::span<char> target) override { return m_file.read(target); }

private:
    InputFile m_file;
};

class InflatingSource : public ByteSource {
public:
    InflatingSource(ReadBuffer packed, std::string path) : m_packed(std::move(packed)), m_path(std::move(path)) {
        constexpr int kEitherWrapper = 32;
        if (inflateInit2(&m_stream, MAX_WBITS + kEitherWrapper) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~InflatingSource() override { inflateEnd(&m_stream); }
    InflatingSource(const InflatingSource&) = delete;
    InflatingSource& operator=(const InflatingSource&) = delete;

    std::size_t read(std::span<char> target) override {
        const auto room = static_cast<uInt>(std::min(target.size(), kChunkBytes));
        m_stream.next_out = reinterpret_cast<Bytef*>(target.data());
        m_stream.avail_out = room;
        while (m_stream.avail_out == room) {
            if (!m_fault.empty()) {
                throw RunError(fmt::format("'{}', offset {}: {}", m_path, m_packed.offset(), m_fault));
            }
            if (m_isBetweenMembers && !skipPadding()) {
                break;
            }
            inflateSome();
        }
        m_unpackedBytes += room - m_stream.avail_out;
        if (m_unpackedBytes > std::max(kAlwaysUnpacked, kMostShrinking * m_packed.offset())) {
            m_fault =
                fmt::format("it unpacks to over 1 GiB and over {} times its size; if that is right, unpack it first",
                            kMostShrinking);
        }
        return room - m_stream.avail_out;
    }

private:
    /// Archivers pad with zeros. False at the end of the file.
    bool skipPadding() {
        while (m_packed.fill(1) && m_packed.bytes().front() == '\0') {
            m_packed.consume(1);
        }
        return !m_packed.bytes().empty();
    }

    void inflateSome() {
        m_packed.fill(1);
        const std::string_view input = m_packed.bytes();
        m_stream.next_in = reinterpret_cast<const Bytef*>(input.data());
        m_stream.avail_in = static_cast<uInt>(input.size());
        const int result = inflate(&m_stream, Z_NO_FLUSH);
        m_packed.consume(input.size() - m_stream.avail_in);
        m_isBetweenMembers = result == Z_STREAM_END;
        if (m_isBetweenMembers) {
            inflateReset(&m_stream);
        } else if (result == Z_BUF_ERROR) {
            m_fault = "the file is truncated in the middle of its compressed data";
        } else if (result != Z_OK) {
            m_fault = fmt::format("the compressed data are corrupt ({})",
                                  m_stream.msg != nullptr ? m_stream.msg : zError(result));
        }
    }

    /// Real data shrink by a few times, and a file that is made to fill the memory by a thousand.
    static constexpr std::int64_t kAlwaysUnpacked = std::int64_t{1} << 30;
    static constexpr std::int64_t kMostShrinking = 200;

    ReadBuffer m_packed;
    std::int64_t m_unpackedBytes = 0;
    std::string m_path;
    z_stream m_stream{};
    std::string m_fault;
    bool m_isBetweenMembers = false;
};

class Utf16Source : public ByteSource {
public:
    Utf16Source(ReadBuffer units, bool isBigEndian, std::string path)
        : m_units(std::move(units)), m_isBigEndian(isBigEndian), m_path(std::move(path)) {}

    std::size_t read(std::span<char> target) override {
        if (m_unread.empty()) {
            decodeSome();
        }
        const std::size_t count = m_unread.copy(target.data(), target.size());
        m_unread.remove_prefix(count);
        return count;
    }

private:
    void decodeSome() {
        m_units.fill(4);
        const std::string_view bytes = m_units.bytes();
        if (bytes.size() == 1) {
            throw RunError(fmt::format("'{}', offset {}: the file is truncated in the middle of a UTF-16 character",
                                       m_path, m_units.offset()));
        }
        std::size_t count = bytes.size() / 2 * 2;
        // The two halves of a surrogate pair have to be decoded together.
        if (count > 2 && (static_cast<unsigned char>(bytes[count - (m_isBigEndian ? 2 : 1)]) & 0xFCU) == 0xD8U) {
            count -= 2;
        }
        m_decoded = decodeText(std::string(m_isBigEndian ? "\xFE\xFF" : "\xFF\xFE").append(bytes.substr(0, count)));
        m_unread = m_decoded;
        m_units.consume(count);
    }

    ReadBuffer m_units;
    bool m_isBigEndian;
    std::string m_path;
    std::string m_decoded;
    std::string_view m_unread;
};

} // namespace

bool ReadBuffer::readMore(std::size_t count) {
    if (m_begin > 0) {
        std::memmove(m_storage.data(), m_storage.data() + m_begin, m_end - m_begin);
        m_end -= std::exchange(m_begin, 0);
    }
    while (m_end < count && !m_hasEnded) {
        if (m_end == m_storage.size()) {
            m_storage.resize(std::max(kChunkBytes, 2 * m_end));
        }
        const std::size_t added = m_source->read(std::span(m_storage).subspan(m_end));
        m_hasEnded = added == 0;
        m_end += added;
    }
    return m_end >= count;
}

ReadBuffer openBytes(const std::string& path) {
    return ReadBuffer(std::make_unique<PlainFileSource>(path));
}

bool startsAsGzip(std::string_view bytes) {
    return bytes.starts_with("\x1F\x8B");
}

bool startsAsZlib(std::string_view bytes) {
    if (bytes.size() < 2) {
        return false;
    }
    const unsigned method = static_cast<unsigned char>(bytes[0]);
    return (method & 0x8FU) == Z_DEFLATED && ((method << 8U) | static_cast<unsigned char>(bytes[1])) % 31 == 0;
}

bool startsAsUtf16(std::string_view bytes) {
    // Without a mark, it shows in the zero byte of its first character.
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
           (bytes.size() > 1 && (bytes[0] == '\0') != (bytes[1] == '\0'));
}

ReadBuffer unpack(ReadBuffer packed, const std::string& path) {
    return ReadBuffer(std::make_unique<InflatingSource>(std::move(packed), path));
}

ReadBuffer openText(const std::string& path) {
    ReadBuffer buffer = openBytes(path);
    if (buffer.fill(2) && startsAsGzip(buffer.bytes())) {
        buffer = unpack(std::move(buffer), path);
    }
    if (buffer.fill(2) && startsAsUtf16(buffer.bytes())) {
        const bool isBigEndian = buffer.bytes().front() == '\xFE' || buffer.bytes().front() == '\0';
        buffer = ReadBuffer(std::make_unique<Utf16Source>(std::move(buffer), isBigEndian, path));
    }
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    while (buffer.fill(kByteOrderMark.size()) && buffer.bytes().starts_with(kByteOrderMark)) {
        buffer.consume(kByteOrderMark.size());
    }
    return buffer;
}

} // namespace opscope
