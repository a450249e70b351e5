#pragma once

namespace opscope {

class StageTable {};

} // namespace opscope
