#include "kernels/codegen/generator.h"

#include "kernels/codegen/op_forms.h"
#include "kernels/codegen/tiling.h"

namespace opscope {

GeneratedKernel generateKernel(const Node& fused, const ValueTable& values, const Dialect& dialect, std::string name) {
    using codegen::Team;
    const std::optional<codegen::TiledKernel> tiled = codegen::tileRows(fused, values);
    codegen::RowCode code = tiled ? codegen::writeRow(tiled->fused, tiled->values, dialect, Team::Tile, std::move(name))
                                  : codegen::writeRow(fused, values, dialect, Team::Thread, std::move(name));
    const std::string nextRows =
        tiled ? fmt::format("row += {0}) {{\n        const i64 rows = end - row < {0} ? end - row : {0};", tiled->rows)
              : "++row) {";
    GeneratedKernel& kernel = code.kernel;
    // Compilers heed the promise of no aliasing on parameters, but hardly on locals; hence the inner function.
    std::string parameters;
    std::string arguments;
    std::size_t buffers = 0;
    const auto addBuffer = [&](std::string_view type, std::string_view stem, std::size_t number) {
        parameters += fmt::format("{}* restrict {}{}, ", type, stem, number);
        arguments += fmt::format("buffers[{}], ", buffers++);
    };
    for (const std::string& type : code.bufferTypes) {
        addBuffer(type, "buffer", buffers);
    }
    for (std::size_t index = 0; index < kernel.scratch.size(); ++index) {
        addBuffer(device::typeName(kernel.scratch[index].dtype), "scratch", index);
    }
    for (std::size_t index = 0; index < kernel.sizes.size(); ++index) {
        parameters += fmt::format("i64 size{}, ", index);
        arguments += fmt::format("sizes[{}], ", index);
    }
    parameters += "const volatile i64* stop, ";
    arguments += fmt::format("sizes + {}, ", kernel.sizes.size());
    code.setSource(fmt::format("\n{0}\n{1} int {2}_rows({3}i64 begin, i64 end) {{\n{7}"
                               "    for (i64 row = begin; row < end; {6}\n{4}    }}\n"
                               "    return 0;\n}}\n\n"
                               "int {2}(void* const* buffers, const i64* sizes, i64 begin, i64 end) {{\n"
                               "    return {2}_rows({5}begin, end);\n}}\n",
                               code.helpers, dialect.helper, kernel.name, parameters, code.body, arguments, nextRows,
                               code.setUp));
    return std::move(kernel);
}

std::string kernelPrelude(const Dialect& dialect) {
    return dialect.prelude + codegen::reductionPrelude(dialect);
}

} // namespace opscope
