#include "views/theme/text.h"

#include "engine/measure/units.h"

namespace opscope::views {

QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString percentText(double share) {
    const double percent = share * 100;
    return percent > 0 && percent < 1 ? "<1%" : QString::number(qRound64(percent)) + "%";
}

QString durationText(double ns) {
    return toQt(formatDuration(ns));
}

QString withoutMnemonics(QString text) {
    return std::move(text.replace('&', "&&"));
}

} // namespace opscope::views
