#pragma once

#include "engine/readers/csv/csv_options.h"
#include "engine/readers/file_tensor.h"
#include "engine/readers/record_format.h"

namespace opscope {

/// One vector for each row. Each file's dialect is detected on its own.
std::shared_ptr<const RecordFormat> makeCsvFormat(CsvOptions options);
/// Of a format that the function above has made.
const CsvOptions& optionsOfCsvFormat(const RecordFormat& format);

/// All rows, as [rows, columns]. Throws InputError where RecordFormat::partTypes does.
FileTensor readCsv(const std::string& path, const CsvOptions& options, std::int64_t maxBytes);

} // namespace opscope
