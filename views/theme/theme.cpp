#include "views/theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QPainter>
#include <QPalette>
#include <QStyle>

// A static library's resources are linked only if something asks for them, and the macro needs the global namespace.
static void loadResources() { // NOLINT(misc-use-anonymous-namespace)
    Q_INIT_RESOURCE(theme);
}

namespace opscope::views {
namespace {

constexpr int kBodyPixels = 13;

Scheme g_desktopScheme = Scheme::Light;

QPalette currentPalette() {
    QPalette palette(colours().paper, colours().paper);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colours().text);
        palette.setColor(QPalette::Disabled, role, colours().disabled);
    }
    palette.setColor(QPalette::Base, colours().paper);
    palette.setColor(QPalette::AlternateBase, colours().faint);
    palette.setColor(QPalette::PlaceholderText, withAlpha(colours().muted, 0xb0));
    palette.setColor(QPalette::Highlight, withAlpha(colours().accent, 0x48));
    palette.setColor(QPalette::Link, colours().accent);
    return palette;
}

QString styleSheet() {
    QFile file(":/theme/opscope.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    const Colours& all = colours();
    // A name comes before any that it starts with.
    for (const auto& [name, colour] : {std::pair{"@text", all.text},
                                       {"@muted", all.muted},
                                       {"@disabled", all.disabled},
                                       {"@border", all.border},
                                       {"@faint", all.faint},
                                       {"@paper", all.paper},
                                       {"@card", all.card},
                                       {"@accentHover", all.accent.darker(118)},
                                       {"@accent", all.accent},
                                       {"@tint", all.tint},
                                       {"@dangerTint", all.dangerTint},
                                       {"@danger", all.danger},
                                       {"@warningTint", all.warningTint},
                                       {"@warning", all.warning}}) {
        sheet.replace(name, colour.name());
    }
    return sheet;
}

} // namespace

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

void applyTheme() {
    loadResources();
    g_desktopScheme = QApplication::palette().window().color().lightness() < 128 ? Scheme::Dark : Scheme::Light;
    QApplication::setStyle("Fusion");
    QApplication::setFont(textFont(kBodyPixels));
    QApplication::setWindowIcon(QIcon(":/icons/opscope.svg"));
    applyScheme(Scheme::Light);
}

void applyScheme(Scheme scheme) {
    setScheme(scheme);
    QApplication::setPalette(currentPalette());
    qApp->setStyleSheet(styleSheet());
}

Scheme desktopScheme() {
    return g_desktopScheme;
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
