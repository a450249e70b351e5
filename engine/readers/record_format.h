#pragma once

#include "kernels/tensor/shape.h"

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace opscope {

/// One tensor of a record, aligned for its dtype.
struct RecordPart {
    const void* data = nullptr;
    std::int64_t elements = 0;
};

/// One pass over one file, in memory that does not grow with the file. One thread uses it at a time.
class RecordReader {
public:
    virtual ~RecordReader() = default;

    /// The parts of the next record, valid until the next call; none at the end. Throws RunError, which names the
    /// file and the line, record or offset.
    virtual std::span<const RecordPart> next() = 0;
    /// For a reader that may search long for one record: once a stop is requested, next() gives up with a RunError.
    virtual void stopOn(const std::stop_token& /*stop*/) {}
};

/// How a reader node reads its files. Several threads may use it at once.
class RecordFormat {
public:
    virtual ~RecordFormat() = default;

    /// The types of a record's parts. Where the file is known it is looked at, and InputError is thrown if it does not
    /// fit the node's attributes. For an empty path, the length of a vector may be unknown.
    virtual std::vector<TensorType> partTypes(const std::string& path) const = 0;
    /// Throws Error.
    virtual std::unique_ptr<RecordReader> open(const std::string& path) const = 0;
};

} // namespace opscope
