#include "engine/readers/npy_file.h"

#include "engine/errors.h"
#include "engine/platform/input_file.h"
#include "engine/readers/little_endian.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace opscope {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 1 << 20;
constexpr std::size_t kChunkElements = 1 << 14;

/// The bits of an element as the file has it, turned into those of the tensor's dtype.
using Widen = std::uint64_t (*)(std::uint64_t);

std::uint64_t keepBits(std::uint64_t bits) {
    return bits;
}

template <class Narrow>
std::uint64_t extendSign(std::uint64_t bits) {
    return static_cast<std::uint64_t>(std::int64_t{static_cast<Narrow>(bits)});
}

std::uint64_t toTruth(std::uint64_t bits) {
    return bits != 0 ? 1 : 0;
}

std::uint64_t widenHalf(std::uint64_t bits) {
    const auto exponent = static_cast<int>((bits >> 10U) & 31U);
    const auto fraction = static_cast<float>(bits & 1023U);
    float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) {
        size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return std::bit_cast<std::uint32_t>((bits >> 15U) != 0 ? -size : size);
}

struct StoredType {
    std::string_view code;
    DType dtype;
    Widen widen = keepBits;

    std::size_t bytes() const { return static_cast<std::size_t>(code[1] - '0'); }
};

constexpr std::array<StoredType, 12> kStoredTypes{{{"f2", DType::Float32, widenHalf},
                                                   {"f4", DType::Float32},
                                                   {"f8", DType::Float64},
                                                   {"i1", DType::Int32, extendSign<std::int8_t>},
                                                   {"i2", DType::Int32, extendSign<std::int16_t>},
                                                   {"i4", DType::Int32},
                                                   {"i8", DType::Int64},
                                                   {"u1", DType::Int32},
                                                   {"u2", DType::Int32},
                                                   {"u4", DType::Int64},
                                                   {"u8", DType::Int64},
                                                   {"b1", DType::Bool, toTruth}}};

struct Header {
    const StoredType* stored = nullptr;
    bool isBigEndian = false;
    std::optional<bool> isFortranOrder;
    std::optional<Shape> shape;
    std::int64_t dataOffset = 0;
};

/// Reads the Python dictionary that describes the array.
class HeaderParser {
public:
    HeaderParser(const std::string& path, std::string_view text, std::int64_t offset) : m_path(path), m_rest(text) {
        m_header.dataOffset = offset + std::ssize(text);
    }

    Header parse() {
        expect("{");
        readItems("}", [&] { readEntry(); });
        if (m_header.stored == nullptr || !m_header.isFortranOrder || !m_header.shape) {
            refuse("'descr', 'fortran_order' and 'shape'");
        }
        return m_header;
    }

private:
    template <class ReadItem>
    void readItems(std::string_view closer, const ReadItem& readItem) {
        while (!accept(closer)) {
            readItem();
            if (!accept(",")) {
                expect(closer);
                break;
            }
        }
    }

    void readEntry() {
        const std::string_view key = readText();
        expect(":");
        if (key == "descr") {
            readDescription();
        } else if (key == "fortran_order") {
            m_header.isFortranOrder = accept("True");
            if (!*m_header.isFortranOrder) {
                expect("False");
            }
        } else if (key == "shape") {
            m_header.shape.emplace();
            expect("(");
            readItems(")", [&] { readSize(); });
        } else {
            refuse("'descr', 'fortran_order' or 'shape'");
        }
    }

    void readDescription() {
        if (accept("[")) {
            throw InputError(fmt::format("'{}' holds a structured array; save each field as a plain array", m_path));
        }
        const std::string_view description = readText();
        m_header.isBigEndian = description.starts_with('>');
        const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
        if (code.starts_with('O')) {
            throw InputError(
                fmt::format("'{}' holds a pickle of Python objects, which is never loaded; save numbers", m_path));
        }
        const auto* stored = std::ranges::find(kStoredTypes, code, &StoredType::code);
        if (stored == kStoredTypes.end()) {
            throw InputError(fmt::format("'{}' has the dtype {}; save floats of up to 64 bits, integers or booleans",
                                         m_path, quoteForMessage(description)));
        }
        m_header.stored = stored;
    }

    void readSize() {
        std::int64_t size = 0;
        const auto [end, error] = std::from_chars(m_rest.data(), m_rest.data() + m_rest.size(), size);
        if (error != std::errc() || size < 0) {
            refuse("a size");
        }
        m_rest.remove_prefix(static_cast<std::size_t>(end - m_rest.data()));
        // Python 2 marks long integers.
        accept("L");
        if (m_header.shape->rank() == kMaxUserRank) {
            throw InputError(
                fmt::format("'{}' has more than the {} axes that a tensor may have", m_path, kMaxUserRank));
        }
        m_header.shape->append(Dim{size});
    }

    std::string_view readText() {
        const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
        const std::size_t length = m_rest.find(quote);
        if (quote == '\0' || length == std::string_view::npos) {
            refuse("text in quotes");
        }
        const std::string_view text = m_rest.substr(0, length);
        m_rest.remove_prefix(length + 1);
        return text;
    }

    bool accept(std::string_view token) {
        m_rest.remove_prefix(std::min(m_rest.find_first_not_of(" \t\r\n"), m_rest.size()));
        const bool isNext = m_rest.starts_with(token);
        m_rest.remove_prefix(isNext ? token.size() : 0);
        return isNext;
    }

    void expect(std::string_view token) {
        if (!accept(token)) {
            refuse(fmt::format("'{}'", token));
        }
    }

    [[noreturn]] void refuse(std::string_view expected) const {
        throw InputError(fmt::format("'{}', offset {}: the header is corrupt; expected {}", m_path,
                                     m_header.dataOffset - std::ssize(m_rest), expected));
    }

    const std::string& m_path;
    std::string_view m_rest;
    Header m_header;
};

Header readHeader(InputFile& file, const std::string& path) {
    std::string bytes;
    const auto readUpTo = [&](std::size_t size) {
        const std::size_t start = bytes.size();
        bytes.resize(size);
        bytes.resize(start + file.read(std::span(bytes).subspan(start)));
        if (!kMagic.starts_with(std::string_view(bytes).substr(0, kMagic.size()))) {
            throw InputError(fmt::format("'{}' is not a .npy file: it has no NumPy mark at offset 0{}", path,
                                         bytes.starts_with("PK") ? "; if it is an .npz archive, unzip it" : ""));
        }
        if (bytes.size() < size) {
            throw InputError(fmt::format("'{}' is truncated at offset {}, in its header", path, bytes.size()));
        }
    };
    readUpTo(kMagic.size() + 2);
    const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
    if (version < 1 || version > 3) {
        throw InputError(fmt::format("'{}', offset {}: the format's version is {}, but only 1 to 3 can be read", path,
                                     kMagic.size(), version));
    }
    const std::size_t lengthOffset = bytes.size();
    const std::size_t textOffset = lengthOffset + (version == 1 ? 2 : 4);
    readUpTo(textOffset);
    const std::size_t length = version == 1 ? loadLittleEndian<std::uint16_t>(&bytes[lengthOffset])
                                            : loadLittleEndian<std::uint32_t>(&bytes[lengthOffset]);
    if (length > kMaxHeaderBytes) {
        throw InputError(
            fmt::format("'{}', offset {}: the header is corrupt; it claims {} bytes", path, lengthOffset, length));
    }
    readUpTo(textOffset + length);
    return HeaderParser(path, std::string_view(bytes).substr(textOffset), static_cast<std::int64_t>(textOffset))
        .parse();
}

void checkSize(const Header& header, std::int64_t fileBytes, const std::string& path) {
    // Empty axes are left out, so that no product of the other sizes overflows later.
    std::int64_t bound = sizeof(double);
    for (const Dim dim : *header.shape) {
        if (__builtin_mul_overflow(bound, std::max<std::int64_t>(dim.size, 1), &bound)) {
            throw InputError(fmt::format("'{}' is corrupt: its header, before offset {}, claims the shape {}", path,
                                         header.dataOffset, describe(*header.shape)));
        }
    }
    const std::int64_t needed = header.shape->count() * static_cast<std::int64_t>(header.stored->bytes());
    if (needed > fileBytes - header.dataOffset) {
        throw InputError(fmt::format("'{}' is truncated at offset {}: the shape {} needs {} bytes from offset {}", path,
                                     fileBytes, describe(*header.shape), needed, header.dataOffset));
    }
    if (const std::int64_t end = header.dataOffset + needed; end < fileBytes) {
        throw InputError(
            fmt::format("'{}' has {} byte(s) after offset {}, where the shape {} ends; its header is wrong, "
                        "or several arrays were saved to one file",
                        path, fileBytes - end, end, describe(*header.shape)));
    }
}

/// The row-major position of each element, in the order of the file.
class Positions {
public:
    Positions(const Shape& shape, bool isFortranOrder) {
        if (!isFortranOrder) {
            m_axes.push_back({shape.count(), 1});
            return;
        }
        for (int axis = 0; axis < shape.rank(); ++axis) {
            m_axes.push_back({shape.size(axis), shape.count(axis + 1, shape.rank())});
        }
    }

    std::size_t next() {
        const auto current = static_cast<std::size_t>(m_position);
        for (Axis& axis : m_axes) {
            m_position += axis.stride;
            if (++axis.index < axis.size) {
                break;
            }
            m_position -= axis.stride * axis.size;
            axis.index = 0;
        }
        return current;
    }

private:
    struct Axis {
        std::int64_t size;
        std::int64_t stride;
        std::int64_t index = 0;
    };

    /// The fastest comes first.
    std::vector<Axis> m_axes;
    std::int64_t m_position = 0;
};

void readElements(InputFile& file, const Header& header, const std::string& path, FileTensor& tensor) {
    const StoredType& stored = *header.stored;
    const std::size_t size = stored.bytes();
    const auto wideSize = static_cast<std::size_t>(elementBytes(stored.dtype));
    const std::size_t total = tensor.bytes.size() / wideSize * size;
    const bool isUnsigned64 = stored.code == "u8";
    const bool isReady =
        size == wideSize && stored.widen == keepBits && !isUnsigned64 && !header.isBigEndian && !*header.isFortranOrder;
    Positions positions(tensor.type.shape, *header.isFortranOrder);
    std::vector<char> storage(kChunkElements * size);
    for (std::size_t done = 0; done < total; done += storage.size()) {
        const std::span chunk = std::span(storage).first(std::min(storage.size(), total - done));
        if (file.read(chunk) < chunk.size()) {
            throw RunError(fmt::format("'{}' was truncated while it was being read", path));
        }
        if (isReady) {
            std::memcpy(&tensor.bytes[done], chunk.data(), chunk.size());
            continue;
        }
        for (std::size_t at = 0; at < chunk.size(); at += size) {
            if (header.isBigEndian) {
                std::ranges::reverse(chunk.subspan(at, size));
            }
            std::uint64_t bits = 0;
            std::memcpy(&bits, &chunk[at], size);
            if (isUnsigned64 && static_cast<std::int64_t>(bits) < 0) {
                throw RunError(fmt::format("'{}', offset {}: the uint64 {} does not fit int64", path,
                                           static_cast<std::size_t>(header.dataOffset) + done + at, bits));
            }
            bits = stored.widen(bits);
            std::memcpy(&tensor.bytes[positions.next() * wideSize], &bits, wideSize);
        }
    }
}

} // namespace

FileTensor readNpy(const std::string& path, std::int64_t maxBytes) {
    FileTensor tensor{{DType::Float32, {}}};
    InputFile file(path);
    const Header header = readHeader(file, path);
    checkSize(header, file.sizeBytes(), path);
    tensor.type = {header.stored->dtype, *header.shape};
    if (tensor.type.bytes() > maxBytes) {
        tensor.failure = fmt::format("'{}' holds {}, which needs {} bytes of memory, but a file may take only {}", path,
                                     describe(tensor.type), tensor.type.bytes(), maxBytes);
        return tensor;
    }
    tensor.bytes.resize(static_cast<std::size_t>(tensor.type.bytes()));
    try {
        readElements(file, header, path, tensor);
    } catch (const RunError& error) {
        return {tensor.type, {}, error.problem()};
    }
    return tensor;
}

} // namespace opscope
