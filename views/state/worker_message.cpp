#include "views/state/worker_message.h"

#include <QProcess>

namespace opscope::views {

QString takeErrorText(QProcess& worker) {
    return worker.isReadable() ? QString::fromUtf8(worker.readAllStandardError()).trimmed() : QString();
}

QString takeLastMessage(QProcess& worker) {
    return takeErrorText(worker).section(kMessageLead, -1).trimmed();
}

} // namespace opscope::views
