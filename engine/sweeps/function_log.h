#pragma once

#include "engine/execute/pipeline_profile.h"

namespace opscope {

/// What the mapspec and call nodes of one executable record in a traced call.
class FunctionLog {
public:
    void startTrace() { m_rows.clear(); }
    std::vector<FunctionProfile> finishTrace() const { return m_rows; }

private:
    std::vector<FunctionProfile> m_rows;
};

} // namespace opscope
