#pragma once

#include "engine/execute/tensor.h"

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

/// The bytes of tasks, results and result files. Both ends are the same program, so plain values go as they lie.
namespace opscope {

template <class T>
concept PlainValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

class WireWriter {
public:
    void clear() { m_bytes.clear(); }
    const std::string& bytes() const { return m_bytes; }

    template <PlainValue... T>
    void put(const T&... values) {
        (append(&values, sizeof values), ...);
    }

    template <PlainValue T>
    void putList(const std::vector<T>& values) {
        put(values.size());
        append(values.data(), values.size() * sizeof(T));
    }

    void putText(std::string_view text);
    void putTexts(const std::vector<std::string>& texts);
    /// The shape and elements of a tensor on the host. The reader knows the dtype.
    void putTensor(const Tensor& tensor);

private:
    void append(const void* data, std::size_t size) { m_bytes.append(static_cast<const char*>(data), size); }

    std::string m_bytes;
};

/// Throws KernelError where the bytes end too early.
class WireReader {
public:
    explicit WireReader(std::string& bytes) : m_bytes(bytes) {}

    template <PlainValue T>
    T get() {
        T value;
        std::memcpy(&value, take(1, sizeof value), sizeof value);
        return value;
    }

    template <PlainValue... T>
    void getInto(T&... values) {
        ((values = get<T>()), ...);
    }

    template <PlainValue T>
    std::vector<T> getList() {
        const auto count = get<std::size_t>();
        const char* data = take(count, sizeof(T));
        std::vector<T> values(count);
        if (count > 0) {
            std::memcpy(values.data(), data, count * sizeof(T));
        }
        return values;
    }

    std::int64_t position() const { return static_cast<std::int64_t>(m_next); }
    std::string getText();
    std::vector<std::string> getTexts();
    /// Gives the tensor its shape, and points it at its elements among the bytes.
    void lendTensor(Tensor& tensor);

private:
    char* take(std::size_t count, std::size_t eachBytes);

    std::string& m_bytes;
    std::size_t m_next = 0;
};

} // namespace opscope
