#include "views/results/picture.h"

#include "views/results/image_export.h"
#include "views/theme/theme.h"

#include <QPainter>

namespace opscope::views {
namespace {

constexpr int kMargin = 18;
constexpr int kHeadingHeight = 32;
constexpr int kGap = 8;

} // namespace

Picture::Picture(const QString& heading) {
    add(kHeadingHeight, [heading](QPainter& painter) {
        drawLine(painter, QRectF(0, 0, kWidth, kHeadingHeight), heading, textFont(15, QFont::DemiBold), colours().text);
    });
}

void Picture::add(int height, std::function<void(QPainter&)> paint) {
    m_sections.push_back({height, std::move(paint)});
}

void Picture::addTitle(const QString& text) {
    add(kHeadingHeight, [text](QPainter& painter) {
        drawLine(painter, QRectF(0, kHeadingHeight / 2.0, kWidth, kHeadingHeight / 2.0), text,
                 textFont(12, QFont::DemiBold), colours().text);
    });
}

void Picture::addNote(const QString& text) {
    if (text.isEmpty()) {
        return;
    }
    const int height = QFontMetrics(textFont(11)).boundingRect(QRect(0, 0, kWidth, 0), Qt::TextWordWrap, text).height();
    add(height, [=](QPainter& painter) {
        painter.setFont(textFont(11));
        painter.setPen(colours().muted);
        painter.drawText(QRect(0, 0, kWidth, height), Qt::TextWordWrap | Qt::TextDontClip, text);
    });
}

void Picture::write(const std::filesystem::path& path) const {
    QSize size(kWidth + (2 * kMargin), 2 * kGap);
    for (const Section& section : m_sections) {
        size.rheight() += section.height + kGap;
    }
    writeImage(path, size, [&](QPaintDevice& device) {
        QPainter painter(&device);
        painter.fillRect(QRect({}, size), colours().paper);
        painter.translate(kMargin, kGap);
        for (const Section& section : m_sections) {
            painter.save();
            section.paint(painter);
            painter.restore();
            painter.translate(0, section.height + kGap);
        }
    });
}

} // namespace opscope::views
