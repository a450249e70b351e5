#pragma once

#include "app/cli/command_builder.h"
#include "engine/compare/comparison.h"

namespace opscope::cli {

/// `compare` and `history`.
void declareCompareCommands(const CommandBuilder& program);

/// With the series and the minimum effect that the flags name. Throws InputError.
Comparison comparisonFrom(const Arguments& arguments, const SessionReader& reader, SessionId before, SessionId after);

/// The one that --point names, or else a typical one. Throws InputError.
const Point& pointFrom(const Arguments& arguments, const Session& session);

/// In the form that the flags ask for. All have one old session.
void printComparisons(const Arguments& arguments, const SessionReader& reader,
                      const std::vector<Comparison>& comparisons);

} // namespace opscope::cli
