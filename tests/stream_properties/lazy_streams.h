#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

/// tf.data's stages, written as plainly as they can be. They share nothing with the engine, which they judge.
namespace opscope::test::reference {

/// Of integers; a bool is 0 or 1.
struct Tensor {
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> values;

    auto operator<=>(const Tensor&) const = default;
};

using Element = std::vector<Tensor>;
/// Gives the next element. It is not called again once it has given none.
using Pass = std::function<std::optional<Element>()>;
/// Starts a pass.
using Stream = std::function<Pass()>;

/// The run has to fail.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The reference gives no verdict: the run is too long, or the format leaves its result open.
struct NoVerdict : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::vector<Tensor> rowsOf(const Tensor& tensor);
/// Throws Failure if the shapes differ.
Tensor stack(const std::vector<Tensor>& rows);
/// The slices of all parts along axis 0.
std::vector<Element> slicesOf(const Element& element);

Stream streamOf(std::vector<Element> elements);
Stream interleave(Stream input, std::function<Stream(const Element&)> body, std::int64_t cycle, std::int64_t block);
/// Also stands for map, filter and unbatch, whose bodies give short streams.
Stream flatMap(Stream input, std::function<Stream(const Element&)> body);
Stream batch(Stream input, std::int64_t size, bool dropsRemainder);
Stream window(Stream input, std::int64_t size, std::int64_t shift);
/// In these three, a count of -1 is all, or no end.
Stream take(Stream input, std::int64_t count);
Stream skip(Stream input, std::int64_t count);
Stream repeat(Stream input, std::int64_t count);

} // namespace opscope::test::reference
