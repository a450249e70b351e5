#pragma once

#include "engine/analysis/csv_table.h"

#include <filesystem>

class QWidget;

namespace opscope::views {

/// A view that can be saved as a picture, and its data as CSV. It need not be on screen for that.
class Exportable {
public:
    Exportable() = default;
    virtual ~Exportable() = default;
    Exportable(const Exportable&) = delete;
    Exportable& operator=(const Exportable&) = delete;

    /// PNG, SVG, PDF or CSV, by the file's extension. Throws an Error.
    void exportTo(const std::filesystem::path& path);
    /// Does nothing if the user cancels. Throws an Error.
    void askAndExport(QWidget* parent);

protected:
    /// Brings the view up to date in the current colours. Throws an Error if it has nothing to show.
    virtual void prepareExport() = 0;
    /// Through writeImage().
    virtual void writePicture(const std::filesystem::path& path) = 0;
    virtual CsvTable tableOfData() = 0;
};

} // namespace opscope::views
