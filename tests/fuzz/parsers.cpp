#include "tests/fuzz/parsers.h"

#include "engine/check/inspect.h"
#include "engine/errors.h"
#include "engine/platform/scratch_folder.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/npy_file.h"
#include "engine/readers/tfrecord_format.h"
#include "engine/traces/kineto_reader.h"
#include "engine/traces/trace_profile.h"
#include "engine/workload/expression.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/mapspec.h"
#include "engine/workload/workload_file.h"
#include "tests/readers/file_writers.h"

#include <array>

namespace opscope::fuzz {
namespace {

constexpr std::int64_t kMostBytes = 1 << 24;

std::string fileOf(std::string_view bytes) {
    static const ScratchFolder folder;
    const std::string path = folder.path() / "input";
    std::filesystem::remove(path);
    if (const std::error_code error = writeNewFile(path, bytes)) {
        throw std::system_error(error);
    }
    return path;
}

/// What has been read has to come back from its own text.
template <class Value>
void requireRoundTrip(const Value& value, std::string (*format)(const Value&), Value (*parse)(std::string_view)) {
    const std::string text = format(value);
    try {
        if (format(parse(text)) != text) {
            throw std::logic_error("this changes when it is read again: " + text);
        }
    } catch (const Error& error) {
        throw std::logic_error(std::string(error.what()) + ", in its own text: " + text);
    }
}

void readWorkload(std::string_view bytes) {
    const Workload workload = parseWorkload(bytes);
    requireRoundTrip(workload, formatWorkload, parseWorkload);
    // The checker would open whatever the fuzzer has named.
    if (!namesFiles(workload)) {
        inspect(workload);
    }
}

void readExpression(std::string_view bytes) {
    referencesIn(parseExpression(bytes));
    static const Workload frame = parseWorkload(R"({"format": 1, "params": {"n": 3}, "outputs": ["y"], "nodes": [
        {"id": "x", "op": "uniform", "shape": ["n", 4]}, {"id": "i", "op": "const", "value": [0, 1]},
        {"id": "y", "op": "expr", "text": "x"}]})");
    Workload workload = frame;
    setKey(workload.graph.nodes.back().attributes, "text", std::string(bytes));
    if (bytes.find("path") == std::string_view::npos && bytes.find("pattern") == std::string_view::npos) {
        inspect(workload);
    }
}

void readMapSpec(std::string_view bytes) {
    mapSpecInputs(bytes);
    requireRoundTrip(parseMapSpec(bytes), formatMapSpec, parseMapSpec);
}

void readRecords(const RecordFormat& format, const std::string& path) {
    format.partTypes(path);
    const std::unique_ptr<RecordReader> reader = format.open(path);
    while (!reader->next().empty()) {
    }
}

/// The first byte chooses the options.
void readCsvFile(std::string_view bytes) {
    const unsigned choices = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
    const auto isChosen = [choices](unsigned bit) { return ((choices >> bit) & 1U) != 0; };
    CsvOptions options{.dtype = isChosen(0) ? DType::Int32 : DType::Float32, .skippedLines = isChosen(1) ? 1 : 0};
    options.missing.resize(isChosen(2) ? sizeof(float) : 0);
    if (isChosen(3)) {
        options.columns = {std::string("b"), std::size_t{0}};
    }
    if (isChosen(4)) {
        options.separator = isChosen(5) ? ' ' : ';';
    }
    const std::string path = fileOf(bytes.substr(bytes.empty() ? 0 : 1));
    readCsv(path, options, kMostBytes);
    readRecords(*makeCsvFormat(options), path);
}

/// No change of a file gets past its checksums. So after a first byte of 0, the rest is one record that gets them here.
void readTfRecord(std::string_view bytes) {
    std::string file(bytes.substr(bytes.empty() ? 0 : 1));
    if (bytes.starts_with('\0')) {
        file = writers::tfRecord(file);
    }
    readRecords(*makeTfRecordFormat({{"x", {DType::Float32, {2}}}, {"y", {DType::Int32, {}}}}), fileOf(file));
}

void readNpyFile(std::string_view bytes) {
    readNpy(fileOf(bytes), kMostBytes);
}

void readTrace(std::string_view bytes) {
    Trace trace = readKinetoTrace(fileOf(bytes));
    profileTrace(trace);
}

} // namespace

bool Parser::accepts(std::string_view bytes) const {
    try {
        read(bytes);
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::span<const Parser> parsers() {
    static constexpr auto kParsers = std::to_array<Parser>({{"workload", readWorkload, workloadSeeds},
                                                            {"expression", readExpression, expressionSeeds},
                                                            {"mapspec", readMapSpec, mapSpecSeeds},
                                                            {"csv", readCsvFile, csvSeeds},
                                                            {"tfrecord", readTfRecord, tfRecordSeeds},
                                                            {"npy", readNpyFile, npySeeds},
                                                            {"trace", readTrace, traceSeeds}});
    return kParsers;
}

} // namespace opscope::fuzz
