#pragma once

#include <QString>

class QProcess;

namespace opscope::views {

/// How opscope-cli starts a message that is meant for people.
inline constexpr QLatin1StringView kMessageLead("opscope-cli: ");

/// Takes what it wrote to standard error, which is nothing if it did not start.
QString takeErrorText(QProcess& worker);
/// The last message of that, or all of it if there is none.
QString takeLastMessage(QProcess& worker);

} // namespace opscope::views
