#pragma once

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/readers/record_format.h"

#include <gmock/gmock.h>

namespace opscope {

/// The elements of all parts of each record. A long double holds any int64 exactly.
using Records = std::vector<std::vector<long double>>;

std::vector<long double> elementsOf(const void* data, std::int64_t count, DType dtype);

/// The format of a node with this op and these keys, such as `"header": true`. It sees the parameters n = 2 and
/// kind = "float64".
std::shared_ptr<const RecordFormat> formatOf(std::string_view op, const std::string& keys);
Records readAll(const RecordFormat& format, const std::string& path);

/// "bad input: ..." or "failed run: ...", as the exit status would have it; or "no error".
std::string errorOf(const std::function<void()>& action);

class ReaderTest : public testing::Test {
protected:
    std::string folder() const { return m_folder.path(); }
    /// Gives the file's path.
    std::string write(std::string_view bytes, const std::string& name = "data") const;

    Records read(std::string_view op, std::string_view bytes, const std::string& keys) const {
        return readAll(*formatOf(op, keys), write(bytes));
    }

private:
    TemporaryFolder m_folder;
};

} // namespace opscope
