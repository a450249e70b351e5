#pragma once

#include <QSize>

#include <filesystem>
#include <functional>

class QPaintDevice;

namespace opscope::views {

/// Writes what `paint` draws as PNG, SVG or PDF, by the file's extension. Throws an Error.
void writeImage(const std::filesystem::path& path, QSize size, const std::function<void(QPaintDevice&)>& paint);

} // namespace opscope::views
