#include "views/results/image_export.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QBuffer>
#include <QImage>
#include <QPdfWriter>
#include <QSvgGenerator>

#include <algorithm>

namespace opscope::views {

void writeImage(const std::filesystem::path& path, QSize size, const std::function<void(QPaintDevice&)>& paint) {
    const QString extension = toQt(path.extension().string()).toLower();
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (extension == ".png") {
        constexpr int kScale = 2;
        QImage image(size * kScale, QImage::Format_RGB32);
        image.setDevicePixelRatio(kScale);
        image.fill(colours().paper);
        paint(image);
        image.save(&buffer, "PNG");
    } else if (extension == ".svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        paint(svg);
        // Qt names one font, and a viewer that lacks it would fall back on a serif.
        buffer.buffer().replace("font-family=\"Inter\"", "font-family=\"Inter, sans-serif\"");
        // XML allows no control characters, and Qt writes those of a name as they are.
        std::ranges::replace_if(
            buffer.buffer(), [](char letter) { return static_cast<unsigned char>(letter) < ' ' && letter != '\n'; },
            ' ');
    } else if (extension == ".pdf") {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(72); // One pixel is one point.
        pdf.setPageLayout({QPageSize(size, {}, QPageSize::ExactMatch), QPageLayout::Portrait, QMarginsF()});
        paint(pdf);
    } else {
        throw InputError("cannot export to '" + path.string() + "'; its name must end in .png, .svg or .pdf");
    }
    writeFileAtomically(path, buffer.data().toStdString());
}

} // namespace opscope::views
