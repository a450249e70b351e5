#pragma once

#include <cstdint>

namespace opscope {

struct Point;
struct Workload;

/// The bytes of a stored point's inputs, from checking its workload again. Throws an InputError if that fails or gives
/// other inputs than were measured, as when a data file has changed.
std::int64_t inputBytesOf(const Workload& workload, const Point& point);

} // namespace opscope
