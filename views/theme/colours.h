#pragma once

#include <QColor>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace opscope::views {

enum class Scheme : std::uint8_t { Light, Dark };

/// Read them when painting, as the scheme can change.
struct Colours {
    QColor text;
    QColor muted;
    QColor disabled;
    QColor border;
    QColor faint;
    QColor paper;
    QColor accent;
    /// Behind what is selected.
    QColor tint;
    QColor danger;
    QColor dangerTint;
    QColor warning;
    QColor warningTint;
    /// Of a copy between devices.
    QColor copy;
    /// Waiting is pale, so that work stands out.
    QColor starved;
    QColor blocked;

    QColor canvas;
    QColor card;
    QColor cardBorder;
    QColor containerFill;
    QColor containerBorder;
    QColor wire;
    QColor streamWire;

    /// For source code and JSON.
    QColor keyword;
    QColor number;
    QColor quoted;
};

const Colours& colours();
Scheme scheme();
/// Only changes what colours() gives. applyScheme() also restyles the widgets.
void setScheme(Scheme scheme);

/// Exports are for paper and slides, so they are light whatever the window is.
class LightColours {
public:
    LightColours() { setScheme(Scheme::Light); }
    ~LightColours() { setScheme(m_before); }
    LightColours(const LightColours&) = delete;
    LightColours& operator=(const LightColours&) = delete;

private:
    Scheme m_before = scheme();
};

/// From Okabe and Ito's palette, which stays distinct for colour-blind readers.
QColor strategyColour(std::string_view strategy);
/// Grey for the host and for a list of devices. An accelerator's follows from its name, so it is the same everywhere.
QColor deviceColour(std::string_view device);
/// Of a part of a call's time: "kernel", "dispatch" and so on. Grey for any other word.
QColor kindColour(std::string_view kind);
/// For things that have no colour of their own, such as stages and executors.
QColor numberedColour(std::size_t number);

/// A shade of a curve's or a bar's colour that is easy to read as text on the paper.
QColor asText(const QColor& colour);
/// Black or white, for text on that colour.
QColor textOn(const QColor& fill);
QColor withAlpha(QColor colour, int alpha);
/// The same to the eye, for a strength from 0 to 1, but opaque: blending costs more than filling.
QColor onPaper(const QColor& colour, double strength);

} // namespace opscope::views
