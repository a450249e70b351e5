#include "engine/sweeps/wire.h"

#include "kernels/ops/shape_rules.h"
#include "kernels/tensor/errors.h"

namespace opscope {
namespace {

/// Kernels read elements where they lie in a message.
std::size_t paddingAfter(std::size_t size) {
    constexpr std::size_t kAlignment = 8;
    return (kAlignment - (size % kAlignment)) % kAlignment;
}

} // namespace

void WireWriter::putText(std::string_view text) {
    put(text.size());
    m_bytes += text;
}

void WireWriter::putTexts(const std::vector<std::string>& texts) {
    put(texts.size());
    for (const std::string& text : texts) {
        putText(text);
    }
}

void WireWriter::putTensor(const Tensor& tensor) {
    m_bytes.append(paddingAfter(m_bytes.size()), '\0');
    for (const Dim dim : tensor.type.shape) {
        put(dim.size);
    }
    if (const std::int64_t bytes = tensor.type.bytes(); bytes > 0) {
        append(tensor.data, static_cast<std::size_t>(bytes));
    }
}

std::string WireReader::getText() {
    const auto size = get<std::size_t>();
    return {take(size, 1), size};
}

std::vector<std::string> WireReader::getTexts() {
    std::vector<std::string> texts;
    for (auto left = get<std::size_t>(); left > 0; --left) {
        texts.push_back(getText());
    }
    return texts;
}

void WireReader::lendTensor(Tensor& tensor) {
    take(paddingAfter(m_next), 1);
    Shape& shape = tensor.type.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const auto size = get<std::int64_t>();
        if (size < 0) {
            throw KernelError("a stored or sent tensor is damaged");
        }
        shape[axis] = Dim{size};
    }
    checkElementCount(shape);
    tensor.data = take(static_cast<std::size_t>(tensor.type.bytes()), 1);
}

char* WireReader::take(std::size_t count, std::size_t eachBytes) {
    if (count > (m_bytes.size() - m_next) / eachBytes) {
        throw KernelError("a stored or sent value ends too early");
    }
    return m_bytes.data() + std::exchange(m_next, m_next + (count * eachBytes));
}

} // namespace opscope
