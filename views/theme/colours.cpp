#include "views/theme/colours.h"

#include "engine/frameworks/ways.h"

#include <QString>

#include <algorithm>
#include <array>
#include <span>

namespace opscope::views {
namespace {

constexpr QColor rgb(unsigned value, int alpha = 0xff) {
    return {qRed(value), qGreen(value), qBlue(value), alpha};
}

constexpr Colours kLight{
    .text = rgb(0x1f2733),
    .muted = rgb(0x626e82),
    .disabled = rgb(0xa3acba),
    .border = rgb(0xd9dee7),
    .faint = rgb(0xeceff4),
    .paper = rgb(0xffffff),
    .accent = rgb(0x0072b2),
    .tint = rgb(0xe3eff8),
    .danger = rgb(0xc0281c),
    .dangerTint = rgb(0xfdf3f1),
    .warning = rgb(0x8a5a00),
    .warningTint = rgb(0xfff5dc),
    .copy = rgb(0xb04a8f),
    .starved = rgb(0xcfd5df),
    .blocked = rgb(0xf6d08f),
    .canvas = rgb(0xfafbfd),
    .card = rgb(0xffffff),
    .cardBorder = rgb(0xc4ccd9),
    .containerFill = rgb(0x0062c4, 0x0f),
    .containerBorder = rgb(0x9cc3e0),
    .wire = rgb(0x8a95a8),
    .streamWire = rgb(0x4db398),
    .keyword = rgb(0x0061a0),
    .number = rgb(0xb24a00),
    .quoted = rgb(0x00754f),
};

constexpr Colours kDark{
    .text = rgb(0xe3e8f0),
    .muted = rgb(0x9aa6b8),
    .disabled = rgb(0x5d6777),
    .border = rgb(0x39414f),
    .faint = rgb(0x2b323d),
    .paper = rgb(0x1c2129),
    .accent = rgb(0x56b4e9),
    .tint = rgb(0x223a4f),
    .danger = rgb(0xff8a7d),
    .dangerTint = rgb(0x3a2426),
    .warning = rgb(0xf0c060),
    .warningTint = rgb(0x3a3220),
    .copy = rgb(0xe08cc4),
    .starved = rgb(0x4a5362),
    .blocked = rgb(0x7d6231),
    .canvas = rgb(0x161a21),
    .card = rgb(0x242a34),
    .cardBorder = rgb(0x4a5465),
    .containerFill = rgb(0x56b4e9, 0x14),
    .containerBorder = rgb(0x3b6585),
    .wire = rgb(0x7a869a),
    .streamWire = rgb(0x3f9e85),
    .keyword = rgb(0x7cc4f0),
    .number = rgb(0xf0a868),
    .quoted = rgb(0x6fd3ae),
};

Scheme g_scheme = Scheme::Light;

struct Shades {
    QRgb light = 0;
    QRgb dark = 0;

    QColor current() const { return {g_scheme == Scheme::Light ? light : dark}; }
};

using NamedShades = std::pair<std::string_view, Shades>;

QColor colourNamed(std::span<const NamedShades> table, std::string_view name) {
    const auto entry = std::ranges::find(table, name, &NamedShades::first);
    return entry == table.end() ? colours().muted : entry->second.current();
}

/// Hues that no strategy has, for frameworks. Neighbouring ways differ in shade.
QColor pythonColour(std::string_view series) {
    // In the order of the enum Framework.
    static constexpr std::array<std::array<Shades, 3>, 5> kTable{{
        {{{0x43228f, 0x9a7cf5}, {0x7a45e0, 0xd0c0ff}, {0xa72cc4, 0xd67af0}}},
        {{{0x4a6100, 0x8fb32a}, {0x779400, 0xcbe35f}, {0x2f7d1e, 0x6fd255}}},
        {{{0x8c0d2f, 0xf2546f}, {0xd81b4a, 0xffa3b0}, {0xb3261e, 0xff7b72}}},
        {{{0x0b525b, 0x38b6c2}, {0x128a99, 0x8be8e0}, {0x2d6a8a, 0x62cfe0}}},
        {{{0x5c3a21, 0xb98a62}, {0x96663a, 0xe6c9a8}, {0x7d6b57, 0xc7b299}}},
    }};
    const Way* way = findWay(series);
    if (way == nullptr) {
        return colours().text;
    }
    const auto& shades = kTable.at(static_cast<std::size_t>(way->framework));
    const auto before = std::ranges::count(allWays().data(), way, way->framework, &Way::framework);
    return shades.at(static_cast<std::size_t>(before) % shades.size()).current();
}

} // namespace

const Colours& colours() {
    return g_scheme == Scheme::Light ? kLight : kDark;
}

Scheme scheme() {
    return g_scheme;
}

void setScheme(Scheme scheme) {
    g_scheme = scheme;
}

QColor strategyColour(std::string_view strategy) {
    static constexpr std::array<NamedShades, 6> kTable{{{"eager", {0xd55e00, 0xe8702a}},
                                                        {"retrace", {0xcc79a7, 0xd98cb8}},
                                                        {"graph", {0xe69f00, 0xf0b429}},
                                                        {"vectorized", {0x0072b2, 0x3c8fdc}},
                                                        {"fused", {0x009e73, 0x1fb88a}},
                                                        {"replay", {0x56b4e9, 0x9adcf7}}}};
    return strategy.find('/') == std::string_view::npos ? colourNamed(kTable, strategy) : pythonColour(strategy);
}

QColor deviceColour(std::string_view device) {
    static constexpr std::array<Shades, 4> kTable{
        {{0x00795a, 0x4fd1a5}, {0x6a4bc4, 0xb3a0f5}, {0xa05a00, 0xf0b060}, {0x006d9c, 0x6cc4ee}}};
    const QString name = QString::fromUtf8(device.data(), static_cast<qsizetype>(device.size()));
    bool isAccelerator = false;
    const unsigned number = name.section(':', 1).toUInt(&isAccelerator);
    const unsigned slot = number + (name.startsWith("cuda") ? 0 : 1);
    return isAccelerator ? kTable.at(slot % kTable.size()).current() : colours().muted;
}

// After Paul Tol's muted palette, which has more colours than Okabe and Ito's and keeps them apart from strategies.
QColor kindColour(std::string_view kind) {
    static constexpr std::array<NamedShades, 17> kTable{{{"kernel", {0x44aa99, 0x44aa99}},
                                                         {"dispatch", {0xcc6677, 0xd9788a}},
                                                         {"allocation", {0xddcc77, 0xddcc77}},
                                                         {"graph_building", {0x332288, 0x7a68d8}},
                                                         {"launch", {0x88ccee, 0x88ccee}},
                                                         {"transfer", {0xaa4499, 0xc05cb0}},
                                                         {"sync", {0x882255, 0xa83a70}},
                                                         {"queue_wait", {0x999933, 0x999933}},
                                                         {"host_call", {0xee8866, 0xee8866}},
                                                         {"io", {0x117733, 0x2a9048}},
                                                         {"sleep", {0xb8c0cc, 0x667080}},
                                                         {"in_python", {0xc9c0e8, 0x574d80}},
                                                         // A trace's own kinds take the colours of kinds that it lacks.
                                                         {"host_op", {0xee8866, 0xee8866}},
                                                         {"api_call", {0x6655bb, 0x7a68d8}},
                                                         {"memset", {0x117733, 0x2a9048}},
                                                         {"annotation", {0xb8c0cc, 0x667080}},
                                                         {"python", {0x999933, 0x999933}}}};
    return colourNamed(kTable, kind);
}

QColor numberedColour(std::size_t number) {
    static constexpr std::array<Shades, 8> kTable{{{0x009e73, 0x1fb88a},
                                                   {0x0072b2, 0x3c8fdc},
                                                   {0xcc79a7, 0xd98cb8},
                                                   {0xd55e00, 0xe8702a},
                                                   {0x6a4bc4, 0x9a82ec},
                                                   {0x3aa0d8, 0x8ad4f4},
                                                   {0x8a7a00, 0xc4b234},
                                                   {0x44505f, 0xaab4c2}}};
    return kTable.at(number % kTable.size()).current();
}

QColor asText(const QColor& colour) {
    return g_scheme == Scheme::Light ? colour.darker(118) : colour.lighter(112);
}

QColor textOn(const QColor& fill) {
    return qGray(fill.rgb()) > 125 ? kLight.text : kLight.paper;
}

QColor withAlpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

QColor onPaper(const QColor& colour, double strength) {
    const QColor paper = colours().paper;
    const auto mix = [strength](int own, int behind) { return qRound(behind + ((own - behind) * strength)); };
    return {mix(colour.red(), paper.red()), mix(colour.green(), paper.green()), mix(colour.blue(), paper.blue())};
}

} // namespace opscope::views
