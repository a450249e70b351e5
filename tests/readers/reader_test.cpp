#include "tests/readers/reader_test.h"

#include "engine/check/reader_checker.h"
#include "kernels/tensor/errors.h"

#include <fstream>

namespace opscope {

std::vector<long double> elementsOf(const void* data, std::int64_t count, DType dtype) {
    return visitDType(dtype, [&]<class T>(T) {
        return std::vector<long double>(static_cast<const T*>(data), static_cast<const T*>(data) + count);
    });
}

std::shared_ptr<const RecordFormat> formatOf(std::string_view op, const std::string& keys) {
    const Params params{{"kind", std::string("float64")}};
    Scope scope;
    scope.declare("n");
    scope.define("n", {Literal{WideInteger{2}}});
    const JsonValue node = parseJson("{" + keys + "}");
    return recordFormatOf(requireOp(op), Attributes(requireOp(op), *node.as<JsonObject>(), scope, params), scope,
                          params);
}

Records readAll(const RecordFormat& format, const std::string& path) {
    const std::vector<TensorType> types = format.partTypes(path);
    const std::unique_ptr<RecordReader> reader = format.open(path);
    Records records;
    for (auto parts = reader->next(); !parts.empty(); parts = reader->next()) {
        auto& record = records.emplace_back();
        for (std::size_t index = 0; index < parts.size(); ++index) {
            EXPECT_EQ(parts[index].elements, types.at(index).shape.count());
            const auto elements = elementsOf(parts[index].data, parts[index].elements, types.at(index).dtype);
            record.insert(record.end(), elements.begin(), elements.end());
        }
    }
    EXPECT_TRUE(reader->next().empty());
    return records;
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
        return "no error";
    } catch (const RunError& error) {
        return std::string("failed run: ") + error.what();
    } catch (const InputError& error) {
        return std::string("bad input: ") + error.what();
    } catch (const OperandError& error) {
        return std::string("bad input: ") + error.what();
    }
}

std::string ReaderTest::write(std::string_view bytes, const std::string& name) const {
    const std::filesystem::path path = m_folder.path() / name;
    std::filesystem::create_directories(path.parent_path());
    // Some file systems flush a file that is truncated and written again, which is slow.
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

} // namespace opscope
