#include "engine/analysis/input_bytes.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/execute/executable.h"
#include "engine/store/session.h"

namespace opscope {

std::int64_t inputBytesOf(const Workload& workload, const Point& point) {
    std::string problem = "they are no longer the size that was measured";
    try {
        if (const auto program = lower(workload, point.params); inputElements(*program) == point.inputElements) {
            return inputBytes(*program);
        }
    } catch (const InputError& error) {
        problem = error.what();
    }
    throw InputError("The bytes of the inputs cannot be worked out: " + problem + ". Plot against elements instead.");
}

} // namespace opscope
