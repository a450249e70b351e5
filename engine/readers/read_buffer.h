#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opscope {

class ByteSource {
public:
    virtual ~ByteSource() = default;

    /// Writes some bytes to `target` and gives their number, which is 0 only at the end. The bytes in front of a fault
    /// come first; from then on every call throws RunError.
    virtual std::size_t read(std::span<char> target) = 0;
};

/// A window that slides over a source. It grows only as bytes arrive, so a size that a file claims costs no memory.
class ReadBuffer {
public:
    explicit ReadBuffer(std::unique_ptr<ByteSource> source) : m_source(std::move(source)) {}

    /// Valid until the next fill().
    std::string_view bytes() const { return {m_storage.data() + m_begin, m_end - m_begin}; }
    /// Reads until bytes() has at least `count`. False if the source ends first.
    bool fill(std::size_t count) { return m_end - m_begin >= count || readMore(count); }
    void consume(std::size_t count) {
        m_begin += count;
        m_offset += static_cast<std::int64_t>(count);
    }
    /// Whether nothing follows bytes().
    bool hasEnded() const { return m_hasEnded; }
    /// The position of bytes() in the source.
    std::int64_t offset() const { return m_offset; }

private:
    bool readMore(std::size_t count);

    std::unique_ptr<ByteSource> m_source;
    std::vector<char> m_storage;
    std::size_t m_begin = 0;
    std::size_t m_end = 0;
    std::int64_t m_offset = 0;
    bool m_hasEnded = false;
};

/// Throws InputError.
ReadBuffer openBytes(const std::string& path);

bool startsAsGzip(std::string_view bytes);
bool startsAsZlib(std::string_view bytes);
bool startsAsUtf16(std::string_view bytes);
/// What gzip or zlib data unpack to; several members follow each other. `path` is for messages.
ReadBuffer unpack(ReadBuffer packed, const std::string& path);

/// A text file without its gzip wrapper and byte order mark, and in UTF-8 if it was in UTF-16. Throws Error.
ReadBuffer openText(const std::string& path);

} // namespace opscope
