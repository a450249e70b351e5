#pragma once

#include "engine/execute/planner.h"

namespace opscope {

/// The values that a loop carries: into its body's args, from step to step, and out again.
class Carry {
public:
    Carry(Planner& planner, const NodeContext& context, const PlannedBlock& body);

    void enter() const { passAll(m_entry); }
    void advance() const { passAll(m_advance); }
    void leave() const { passAll(m_exit); }

private:
    Links m_entry;
    Links m_advance;
    Links m_exit;
};

} // namespace opscope
