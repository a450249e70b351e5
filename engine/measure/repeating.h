#pragma once

#include "engine/measure/coordinator.h"
#include "engine/measure/session_plan.h"

namespace opscope {

class SessionReader;

/// The settings that a stored session was run with. Throws InputError for an imported trace.
RunSettings settingsOf(const Session& stored);

/// A plan like that of a stored session, for a machine, with those of its points that are among `wanted`.
Session planAgain(const Session& stored, std::span<const Point> wanted, const RunSettings& settings,
                  const DeviceSurvey& survey, JsonObject machine = describeMachine());

/// Throws InputError.
void requireInterrupted(const Session& stored);
/// Throws InputError unless the session is interrupted, and `plan`, which planAgain() made from all its planned points,
/// would go on with the same points on the same machine and program.
void requireResumable(const Session& stored, std::span<const Point> planned, const Session& plan);

/// What the session has of each of its planned points. A round's samples are as they were; its ops and stages were
/// kept only as medians over the rounds, and each round gets those.
std::map<std::size_t, PointSoFar> pointsSoFar(const SessionReader& reader, const Session& stored,
                                              std::span<const Point> planned);

} // namespace opscope
