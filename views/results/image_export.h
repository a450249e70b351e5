#pragma once

#include <QSize>

#include <filesystem>
#include <functional>
#include <optional>

class QPaintDevice;
class QString;
class QWidget;

namespace opscope::views {

/// Writes what `paint` draws as PNG, SVG or PDF, by the file's extension. Throws an Error.
void writeImage(const std::filesystem::path& path, QSize size, const std::function<void(QPaintDevice&)>& paint);

/// Nothing if the user cancels.
std::optional<std::filesystem::path> askForImagePath(QWidget* parent, const QString& title);

} // namespace opscope::views
