#include "engine/frameworks/emit/reader_datasets.h"

#include "engine/frameworks/emit/csv_dialect.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/tfrecord_format.h"
#include "engine/streams/stage_detail.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::emit {
namespace {

Expr compressionKeyword(Packing packing) {
    return {packing == Packing::None   ? ""
            : packing == Packing::Gzip ? R"(compression_type="GZIP")"
                                       : R"(compression_type="ZLIB")"};
}

Expr csvDataset(const ScriptWriter& writer, const Node& node, const Expr& path, const std::string& file) {
    const CsvOptions& options = optionsOfCsvFormat(*node.detailAs<StageDetail>().format);
    const CsvDialect dialect = csvDialectOf(writer, node, file, options);
    const CsvLayout& layout = dialect.layout;
    if (layout.dataLine > 2 || options.dtype == DType::Bool) {
        writer.refuse(node, "tf.data reads only numbers from a CSV file, and skips no more than one line of it");
    }
    std::vector<std::size_t> ascending = layout.columns;
    std::ranges::sort(ascending);
    ascending.erase(std::ranges::unique(ascending).begin(), ascending.end());
    Names cells;
    for (const std::size_t column : layout.columns) {
        cells.push_back(fmt::format("cells[{}]", std::ranges::find(ascending, column) - ascending.begin()));
    }
    const Expr cell = options.missing.empty() ? writer.spell("$dtype", options.dtype, {})
                                              : writer.spell(OpCode::Const, options.dtype,
                                                             {{"$value", literalOf({options.dtype}, options.missing)}});
    return fillIn("tf.data.experimental.CsvDataset($path, [$cell] * $count, $compression, header=$header, "
                  "field_delim=$separator, select_cols=$columns).map(lambda *cells: tf.stack($row))",
                  {{"$path", path},
                   {"$cell", cell},
                   {"$count", {std::to_string(ascending.size())}},
                   {"$compression", compressionKeyword(dialect.isPacked ? Packing::Gzip : Packing::None)},
                   {"$header", {layout.dataLine == 2 ? "True" : "False"}},
                   {"$separator", dialect.separator},
                   {"$columns", listOfPositions(ascending)},
                   {"$row", ascending == layout.columns ? Expr{"cells"} : listOf(exprsOf(cells))}});
}

Expr exampleParser(ScriptWriter& writer, const Node& node) {
    return writer.declare(writer.function("parse_" + writer.idOf(node), writer.context(), [&](Names& parameters) {
        parameters = {writer.claim("record")};
        const std::string example = writer.claim("example");
        Names entries;
        Exprs parts;
        for (const FeatureSpec& feature : featuresOfTfRecordFormat(*node.detailAs<StageDetail>().format)) {
            const DType stored = isFloat(feature.type.dtype) ? DType::Float32 : DType::Int64;
            const Words words{
                {"$name", stringOf(feature.name)}, {"$shape", sizesOf(feature.type.shape)}, {"$0", {example}}};
            entries.push_back(writer.spell("$name: tf.io.FixedLenFeature($shape, $dtype)", stored, words).text);
            parts.push_back(writer.spell(stored == feature.type.dtype ? "$0[$name]" : "tf.cast($0[$name], $dtype)",
                                         feature.type.dtype, words));
        }
        writer.line(
            fmt::format("{} = tf.io.parse_single_example({}, {{{}}})", example, parameters[0], commas(entries)));
        return oneOrTuple(parts);
    }));
}

} // namespace

Expr readerDataset(ScriptWriter& writer, const Node& node, const Expr& path, const Names& candidates) {
    if (node.op == OpCode::DataSql) {
        writer.refuse(node, "tf.data's SQL reader has to be told the types of the columns, and opens the file for "
                            "writing");
    }
    const auto datasetOf = [&](const std::string& file) {
        return node.op == OpCode::DataCsv ? csvDataset(writer, node, path, file)
                                          : fillIn("tf.data.TFRecordDataset($0, $1)",
                                                   {{"$0", path}, {"$1", compressionKeyword(packingOfTfRecord(file))}});
    };
    const Expr dataset = datasetOf(candidates.front());
    if (!std::ranges::all_of(candidates,
                             [&](const std::string& file) { return datasetOf(file).text == dataset.text; })) {
        writer.refuse(node, "its files are not all written alike, and tf.data reads them all in one way");
    }
    return node.op == OpCode::DataCsv ? dataset : callOf({dataset.text + ".map"}, {exampleParser(writer, node)});
}

} // namespace opscope::emit
