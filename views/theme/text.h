#pragma once

#include <QString>

#include <string_view>

namespace opscope::views {

QString toQt(std::string_view text);
/// A tooltip that shows the text as it is, wrapped, even if it looks like HTML.
QString plainToolTip(const QString& text);
/// "16%", or "<1%".
QString percentText(double share);
/// "1.25 µs".
QString durationText(double ns);
/// For a menu or a button, which would take an & for the mark of a shortcut.
QString withoutMnemonics(QString text);

} // namespace opscope::views
