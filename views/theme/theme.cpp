#include "views/theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QLabel>
#include <QPainter>
#include <QPalette>

#include <algorithm>
#include <array>

// A static library's resources are linked only if something asks for them, and the macro needs the global namespace.
static void loadResources() { // NOLINT(misc-use-anonymous-namespace)
    Q_INIT_RESOURCE(theme);
}

namespace opscope::views {
namespace {

constexpr int kBodyPixels = 13;

QPalette lightPalette() {
    QPalette palette(kPaper, kPaper);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, kText);
        palette.setColor(QPalette::Disabled, role, kMutedText.lighter(150));
    }
    palette.setColor(QPalette::PlaceholderText, kMutedText.lighter(135));
    palette.setColor(QPalette::Highlight, kAccentTint.darker(108));
    return palette;
}

QString styleSheet() {
    QFile file(":/theme/opscope.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const auto& [name, colour] : {std::pair{"@text", kText},
                                       {"@muted", kMutedText},
                                       {"@border", kBorder},
                                       {"@faint", kFaint},
                                       {"@paper", kPaper},
                                       {"@accent", kAccent},
                                       {"@tint", kAccentTint},
                                       {"@danger", kDanger}}) {
        sheet.replace(name, colour.name());
    }
    return sheet;
}

} // namespace

QColor strategyColour(std::string_view strategy) {
    using Entry = std::pair<std::string_view, QRgb>;
    static constexpr std::array<Entry, 6> kColours{{{"eager", 0xd55e00},
                                                    {"retrace", 0xcc79a7},
                                                    {"graph", 0xe69f00},
                                                    {"vectorized", 0x0072b2},
                                                    {"fused", 0x009e73},
                                                    {"replay", 0x56b4e9}}};
    const auto* const entry = std::ranges::find(kColours, strategy, &Entry::first);
    return entry == kColours.end() ? kMutedText : QColor(entry->second);
}

QColor deviceColour(std::string_view device) {
    static constexpr std::array<QRgb, 4> kColours{0x00795a, 0x6a4bc4, 0xa05a00, 0x006d9c};
    const QString name = toQt(device);
    bool isAccelerator = false;
    const unsigned number = name.section(':', 1).toUInt(&isAccelerator);
    const unsigned slot = number + (name.startsWith("cuda") ? 0 : 1);
    return isAccelerator ? QColor(kColours.at(slot % kColours.size())) : kMutedText;
}

QFont textFont(int pixelSize, QFont::Weight weight) {
    QFont font(QStringList{"Inter", "sans-serif"});
    font.setPixelSize(pixelSize);
    font.setWeight(weight);
    return font;
}

QFont codeFont(int pixelSize) {
    QFont font(QStringList{"DejaVu Sans Mono", "monospace"});
    font.setStyleHint(QFont::Monospace);
    font.setPixelSize(pixelSize);
    // Hinting rounds each letter's width up, and the canvas sizes its cards by counting letters.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    return font;
}

void applyTheme(QApplication& application) {
    loadResources();
    QApplication::setStyle("Fusion");
    QApplication::setPalette(lightPalette());
    QApplication::setFont(textFont(kBodyPixels));
    QApplication::setWindowIcon(QIcon(":/icons/opscope.svg"));
    application.setStyleSheet(styleSheet());
}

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

QLabel* plainLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

double drawLine(QPainter& painter, const QRectF& area, const QString& text, const QFont& font, const QColor& colour,
                Qt::Alignment side) {
    const QFontMetricsF metrics(font);
    const QString shown = metrics.elidedText(text.simplified(), Qt::ElideRight, area.width());
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(area, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextDontClip, shown);
    return metrics.horizontalAdvance(shown);
}

} // namespace opscope::views
