#include "views/results/exportable.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QFileDialog>

namespace opscope::views {

void Exportable::exportTo(const std::filesystem::path& path) {
    const QString extension = toQt(path.extension().string()).toLower();
    if (!QStringList{".png", ".svg", ".pdf", ".csv"}.contains(extension)) {
        throw InputError("cannot export to '" + path.string() +
                         "'; its name must end in .png, .svg or .pdf, or in .csv for the data");
    }
    try {
        const LightColours light;
        prepareExport();
        if (extension == ".csv") {
            writeFileAtomically(path, tableOfData().text());
        } else {
            writePicture(path);
        }
    } catch (const Error&) {
        prepareExport();
        throw;
    }
    prepareExport(); // In the window's own colours again.
}

void Exportable::askAndExport(QWidget* parent) {
    prepareExport();
    QFileDialog dialog(parent, QObject::tr("Export the view"), {},
                       QObject::tr("PNG (*.png);;SVG (*.svg);;PDF (*.pdf);;Its data as CSV (*.csv)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("png");
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog,
                     [&dialog](const QString& filter) { dialog.setDefaultSuffix(filter.section("*.", 1).chopped(1)); });
    if (dialog.exec() == QDialog::Accepted) {
        exportTo(dialog.selectedFiles().front().toStdString());
    }
}

} // namespace opscope::views
