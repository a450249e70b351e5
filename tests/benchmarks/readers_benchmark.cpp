#include "engine/platform/files.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/tfrecord_format.h"
#include "tests/readers/file_writers.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <random>

namespace opscope {
namespace {

constexpr int kBlockRecords = 10'000;
constexpr std::size_t kFileBytes = 100'000'000;
constexpr int kCsvColumns = 8;
constexpr int kFeatureLength = 16;

/// compare_readers.py names the folder, so that it can give the same files to other readers.
std::filesystem::path dataFolder() {
    static const TemporaryFolder temporary;
    const char* given = std::getenv("OPSCOPE_BENCH_DATA");
    return given != nullptr ? given : temporary.path();
}

/// Repeats a block of random records until the file is large enough.
template <class MakeRecord>
std::string writeData(const std::string& name, const std::string& header, const MakeRecord& makeRecord) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): every run reads the same file
    std::string block;
    for (int record = 0; record < kBlockRecords; ++record) {
        block += makeRecord([&] { return std::uniform_real_distribution<float>(-1000, 1000)(random); });
    }
    const std::filesystem::path path = dataFolder() / name;
    std::ofstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << header;
    for (std::size_t bytes = 0; bytes < kFileBytes; bytes += block.size()) {
        file << block;
    }
    return path;
}

void readWholeFile(benchmark::State& state, const RecordFormat& format, const std::string& path) {
    std::int64_t records = 0;
    while (state.KeepRunning()) {
        const std::unique_ptr<RecordReader> reader = format.open(path);
        for (records = 0; !reader->next().empty();) {
            ++records;
        }
    }
    state.counters["records"] = static_cast<double>(records);
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(std::filesystem::file_size(path)));
}

void readCsvFile(benchmark::State& state) {
    static const std::string kPath = writeData("rows.csv", "a,b,c,d,e,f,g,h\n", [](const auto& draw) {
        std::string row;
        for (int column = 1; column <= kCsvColumns; ++column) {
            row += fmt::format("{:.4f}{}", draw(), column < kCsvColumns ? ',' : '\n');
        }
        return row;
    });
    readWholeFile(state, *makeCsvFormat({}), kPath);
}
BENCHMARK(readCsvFile)->UseRealTime()->Unit(benchmark::kMillisecond);

void readTfRecordFile(benchmark::State& state) {
    static const std::string kPath = writeData("examples.tfrecord", "", [](const auto& draw) {
        std::vector<float> x(kFeatureLength);
        std::ranges::generate(x, draw);
        return writers::tfRecord(
            writers::example({{"x", writers::floatFeature(x)}, {"label", writers::int64Feature({x[0] > 0 ? 1 : 0})}}));
    });
    readWholeFile(
        state, *makeTfRecordFormat({{"x", {DType::Float32, {kFeatureLength}}}, {"label", {DType::Int64, {}}}}), kPath);
}
BENCHMARK(readTfRecordFile)->UseRealTime()->Unit(benchmark::kMillisecond);

} // namespace
} // namespace opscope
