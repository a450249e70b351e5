#pragma once

#include "engine/passes/code_listing.h"

#include <QList>
#include <QTextLayout>

namespace opscope::views {

/// The colours of one line's tokens, in the current scheme.
QList<QTextLayout::FormatRange> colouredTokens(const QString& line, const CodeListing& listing, int number);

} // namespace opscope::views
