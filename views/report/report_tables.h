#pragma once

#include "engine/store/session.h"
#include "views/report/html_page.h"

#include <span>

namespace opscope::views {

/// Status, workload, time and size.
HtmlPage::Facts summaryFacts(const Session& session);

HtmlTable pointsTable(const Session& session);
/// The longest first, and no more than `mostRows`.
HtmlTable opsTable(const Session& session, std::span<const OpRecord> ops, std::size_t mostRows);

} // namespace opscope::views
