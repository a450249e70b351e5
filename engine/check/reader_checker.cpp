#include "engine/check/reader_checker.h"

#include "kernels/tensor/errors.h"

namespace opscope {

std::string resolveFile(const std::string&, const std::string&) {
    throw OperandError("files cannot be read yet");
}

std::vector<std::string> matchFiles(const std::string&, const std::string&) {
    throw OperandError("files cannot be read yet");
}

std::shared_ptr<const RecordFormat> recordFormatOf(const OpDef&, const Attributes&, const Scope&, const Params&) {
    throw OperandError("files cannot be read yet");
}

ValueId checkFileSource(OpChecker&, const OpDef&, const Attributes&, const Origin&) {
    throw OperandError("files cannot be read yet");
}

} // namespace opscope
