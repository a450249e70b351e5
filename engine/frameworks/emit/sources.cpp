#include "engine/check/file_sources.h"
#include "engine/frameworks/emit/csv_dialect.h"

#include <fmt/core.h>

namespace opscope::emit {
namespace {

Expr loadCsv(const ScriptWriter& writer, const Node& node, const FileSource& source, const Expr& dtype) {
    const CsvDialect dialect = csvDialectOf(writer, node, source.path, *source.csv);
    const CsvLayout& layout = dialect.layout;
    const bool hasGaps = !source.csv->missing.empty();
    if (hasGaps && dialect.needsQuotes) {
        writer.refuse(node, "NumPy reads either cells in quotes or missing ones, but not both");
    }
    if (dialect.hasHashes && dialect.hasComments) {
        writer.refuse(node, "its file has comments, and NumPy would take any other # for one too");
    }
    if (dialect.isPacked && !source.path.ends_with(".gz")) {
        writer.refuse(node, "NumPy unpacks a file only if its name ends in .gz");
    }
    Exprs arguments{stringOf(source.path), dtype};
    if (layout.separator != ' ') {
        arguments.push_back({"delimiter=" + dialect.separator.text});
    }
    if (dialect.hasHashes) {
        arguments.push_back({"comments=None"});
    }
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

} // namespace opscope::emit
