#include "engine/frameworks/emit/sources.h"

#include "engine/check/file_sources.h"
#include "engine/readers/csv/csv_format.h"
#include "engine/readers/csv/layout.h"
#include "engine/readers/tfrecord_format.h"
#include "engine/streams/stage_detail.h"

#include <fmt/format.h>

#include <algorithm>

namespace opscope::emit {
namespace {

Expr listOfPositions(const std::vector<std::size_t>& positions) {
    return {fmt::format("[{}]", fmt::join(positions, ", "))};
}

/// Python's readers detect nothing, so they are told what Opscope's has found.
CsvLayout layoutOf(const ScriptWriter& writer, const Node& node, const std::string& path, const CsvOptions& options) {
    ReadBuffer raw = openBytes(path);
    raw.fill(2);
    if (raw.bytes().starts_with("\xFF\xFE") || raw.bytes().starts_with("\xFE\xFF")) {
        writer.refuse(node, "its file is in UTF-16; save it as UTF-8");
    }
    ReadBuffer text = openText(path);
    CsvLayout layout = detectLayout(text, path, options);
    if (layout.notation.mark() == ',') {
        writer.refuse(node, "its file has decimal commas, which the framework does not read");
    }
    return layout;
}

Expr loadCsv(const ScriptWriter& writer, const Node& node, const FileSource& source, const Expr& dtype) {
    const CsvLayout layout = layoutOf(writer, node, source.path, *source.csv);
    Exprs arguments{stringOf(source.path), dtype};
    if (layout.separator != ' ') {
        arguments.push_back({"delimiter=" + stringOf({&layout.separator, 1}).text});
    }
    const bool hasGaps = !source.csv->missing.empty();
    arguments.push_back({fmt::format("{}={}", hasGaps ? "skip_header" : "skiprows", layout.dataLine - 1)});
    arguments.push_back({"usecols=" + listOfPositions(layout.columns).text});
    arguments.push_back(
        {hasGaps ? "filling_values=" + literalOf({source.csv->dtype}, source.csv->missing).text : R"(quotechar="\"")"});
    arguments.push_back({R"(ndmin=2, encoding="utf-8-sig")"});
    return callOf({hasGaps ? "np.genfromtxt" : "np.loadtxt"}, arguments);
}

Expr constantOf(const ScriptWriter& writer, const Node& node) {
    const TensorType& type = writer.type(node.outputs[0]);
    const Expr dtype{dialectOf(Framework::NumPy).dtype(type.dtype)};
    if (const auto* source = dynamic_cast<const FileSource*>(node.detail.get())) {
        const Expr array = source->csv
                               ? loadCsv(writer, node, *source, dtype)
                               : fillIn("np.load($0).astype($1)", {{"$0", stringOf(source->path)}, {"$1", dtype}});
        return writer.spell(writer.dialect().fromNumPy, type.dtype, {{"$value", array}});
    }
    return type.shape.count() == 0
               ? writer.zeros(type)
               : writer.spell(OpCode::Const, type.dtype, {{"$value", literalOf(type, node.constant->bytes)}});
}

Expr compressionKeyword(Packing packing) {
    return {packing == Packing::None   ? ""
            : packing == Packing::Gzip ? R"(compression_type="GZIP")"
                                       : R"(compression_type="ZLIB")"};
}

Expr csvDataset(const ScriptWriter& writer, const Node& node, const Expr& path, const std::string& file) {
    const CsvOptions& options = optionsOfCsvFormat(*node.detailAs<StageDetail>().format);
    const CsvLayout layout = layoutOf(writer, node, file, options);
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
    ReadBuffer raw = openBytes(file);
    raw.fill(2);
    const Expr cell = options.missing.empty() ? writer.spell("$dtype", options.dtype, {})
                                              : writer.spell(OpCode::Const, options.dtype,
                                                             {{"$value", literalOf({options.dtype}, options.missing)}});
    return fillIn("tf.data.experimental.CsvDataset($path, [$cell] * $count, $compression, header=$header, "
                  "field_delim=$separator, select_cols=$columns).map(lambda *cells: tf.stack($row))",
                  {{"$path", path},
                   {"$cell", cell},
                   {"$count", {std::to_string(ascending.size())}},
                   {"$compression", compressionKeyword(startsAsGzip(raw.bytes()) ? Packing::Gzip : Packing::None)},
                   {"$header", {layout.dataLine == 2 ? "True" : "False"}},
                   {"$separator", stringOf({&layout.separator, 1})},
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

void writeSource(ScriptWriter& writer, const Node& node) {
    const TensorType& type = writer.type(node.outputs[0]);
    if (node.op == OpCode::Fill) {
        const Words words{{"$shape", sizesOf(type.shape)}, {"$value", *writer.number(node.inputs[0])}};
        writer.define(node, writer.spell(OpCode::Fill, type.dtype, words));
    } else if (node.op == OpCode::Uniform) {
        const Expr array = callOf({"uniform"}, {sizesOf(type.shape),
                                                {fmt::format("seed={}", node.attributes.seed)},
                                                {"dtype=" + dialectOf(Framework::NumPy).dtype(type.dtype)}});
        writer.define(node, writer.spell(writer.dialect().fromNumPy, type.dtype, {{"$value", array}}));
    } else if (type.rank() == 0) {
        writer.bindNumber(node.outputs[0], literalOf(type, node.constant->bytes));
    } else if (writer.isInSetUp()) {
        writer.define(node, constantOf(writer, node));
    } else {
        writer.bindConstant(node, constantOf(writer, node));
    }
}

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
