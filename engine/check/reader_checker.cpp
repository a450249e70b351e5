#include "engine/check/reader_checker.h"

#include "engine/check/reader_attributes.h"
#include "engine/platform/input_file.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/sql_format.h"
#include "engine/readers/tfrecord_format.h"
#include "kernels/tensor/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace opscope {
namespace {

/// The system and SQLite would read such text only up to the zero.
void refuseZeroByte(std::string_view key, const std::string& text) {
    if (text.find('\0') != std::string::npos) {
        throw OperandError(fmt::format("'{}' holds a zero byte", key));
    }
}

std::string inFolder(const std::string& folder, const std::string& path) {
    return folder.empty() || path.starts_with('/') ? path : folder + (folder.ends_with('/') ? "" : "/") + path;
}

} // namespace

std::string resolveFile(const std::string& folder, const std::string& path) {
    refuseZeroByte("path", path);
    if (path.empty()) {
        throw OperandError("'path' is empty; name a file, relative to the workload");
    }
    std::string file = inFolder(folder, path);
    requireRegularFile(file);
    return file;
}

std::vector<std::string> matchFiles(const std::string& folder, const std::string& pattern) {
    refuseZeroByte("pattern", pattern);
    std::vector<std::string> files = findFiles(pattern.starts_with('/') ? "" : folder, pattern);
    if (files.empty()) {
        throw OperandError(fmt::format("no file matches the pattern '{}'", inFolder(folder, pattern)));
    }
    std::ranges::sort(files);
    return files;
}

std::shared_ptr<const RecordFormat> recordFormatOf(const OpDef& op, const Attributes& attributes, const Scope& scope,
                                                   const Params& params) {
    if (op.code == OpCode::DataTfRecord) {
        return makeTfRecordFormat(featuresOf(attributes, scope, params));
    }
    if (op.code == OpCode::DataSql) {
        refuseZeroByte("query", attributes.text("query"));
        return makeSqlFormat(attributes.text("query"), attributes.dtype().value_or(DType::Float32));
    }
    return makeCsvFormat(csvOptionsOf(attributes));
}

} // namespace opscope
