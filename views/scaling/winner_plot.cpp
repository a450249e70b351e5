#include "views/scaling/winner_plot.h"

#include "engine/analysis/point_text.h"
#include "views/plot/axis_scale.h"
#include "views/scaling/scaling_text.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <set>

namespace opscope::views {
namespace {

constexpr int kTitleHeight = 26;
constexpr int kLineHeight = 16;
constexpr int kFootHeight = (3 * kLineHeight) + 6;
constexpr int kSwatchRoom = 30;
constexpr int kComfortableRowHeight = 52;
/// From this lead on, a cell has its winner's full colour.
constexpr double kFullMargin = 4;
constexpr int kTieAlpha = 0x48;

double widthOf(const QString& text) {
    return QFontMetricsF(textFont(11)).horizontalAdvance(text);
}

int alphaOf(const WinnerCell& cell) {
    constexpr int kLeast = 0x80;
    const double strength = std::log(cell.margin().value_or(1)) / std::log(kFullMargin);
    return cell.leaders() > 1 ? kTieAlpha : kLeast + static_cast<int>(std::min(strength, 1.0) * (0xff - kLeast));
}

QString marginText(const WinnerCell& cell) {
    const std::optional<double> margin = cell.margin();
    return margin ? QObject::tr("by %1").arg(toQt(figureText(Measure::SpeedUp, *margin))) : QObject::tr("alone");
}

QString valuesText(const WinnerMap& map, std::size_t column, std::size_t row) {
    return toQt(map.slice.param + " = " + paramText(map.acrossValues[column]) + ", " + map.upParam + " = " +
                paramText(map.upValues[row]));
}

/// On two lines, on one, or just the first, as there is room.
void writeIn(QPainter& painter, const QRectF& box, const QString& first, const QString& second, const QColor& colour) {
    const QRectF room = box.adjusted(3, 0, -3, 0);
    const QFont bold = textFont(11, QFont::DemiBold);
    if (room.height() < 12 || room.width() < 22) {
        return;
    }
    if (room.height() >= 2 * 14 && !second.isEmpty()) {
        drawLine(painter, room.translated(0, -7), first, bold, colour, Qt::AlignHCenter);
        drawLine(painter, room.translated(0, 7), second, textFont(10), colour, Qt::AlignHCenter);
        return;
    }
    const QString both = first + " " + second;
    drawLine(painter, room, QFontMetricsF(bold).horizontalAdvance(both) <= room.width() ? both : first, bold, colour,
             Qt::AlignHCenter);
}

} // namespace

WinnerPlot::WinnerPlot() : PaintedPlot("winners", tr("The fastest series at each pair of values")) {}

void WinnerPlot::present(WinnerMap map, std::optional<PointId> marked) {
    m_map = std::move(map);
    m_marked = marked;
    std::set<std::size_t> leaders;
    for (const std::vector<WinnerCell>& row : m_map.cells) {
        for (const WinnerCell& cell : row) {
            for (const Finish& finish : cell.finishes) {
                if (finish.isLeader) {
                    leaders.insert(finish.rival);
                }
            }
        }
    }
    m_leaders.assign(leaders.begin(), leaders.end());
    m_keyWidth = 0;
    for (const std::size_t rival : m_leaders) {
        m_keyWidth = std::max(m_keyWidth, widthOf(toQt(m_map.rivals[rival].label)) + kSwatchRoom + 2);
    }
    m_labelsWidth = widthOf(toQt(m_map.upParam));
    for (const JsonValue& value : m_map.upValues) {
        m_labelsWidth = std::max(m_labelsWidth, widthOf(toQt(paramText(value))));
    }
    const std::optional<Place> place = markedPlace();
    setAccessibleDescription(place ? describe(*place) : QString());
    update();
}

int WinnerPlot::comfortableHeight() const {
    const int cells = static_cast<int>(m_map.upValues.size()) * kComfortableRowHeight;
    return kTitleHeight + std::max(cells, static_cast<int>(m_leaders.size()) * kLineHeight) + kFootHeight;
}

QRectF WinnerPlot::frame() const {
    return QRectF(rect()).adjusted(std::min(m_labelsWidth, width() / 4.0) + 12, kTitleHeight,
                                   -std::min(m_keyWidth, width() / 3.0), -kFootHeight);
}

QRectF WinnerPlot::boxOf(std::size_t column, std::size_t row) const {
    const QRectF area = frame();
    const double width = area.width() / static_cast<double>(m_map.acrossValues.size());
    const double height = area.height() / static_cast<double>(m_map.upValues.size());
    return {area.left() + (static_cast<double>(column) * width),
            area.bottom() - (static_cast<double>(row + 1) * height), width, height};
}

std::optional<WinnerPlot::Place> WinnerPlot::placeAt(QPointF position) const {
    for (std::size_t row = 0; row < m_map.upValues.size(); ++row) {
        for (std::size_t column = 0; column < m_map.acrossValues.size(); ++column) {
            if (boxOf(column, row).contains(position)) {
                return Place{column, row};
            }
        }
    }
    return std::nullopt;
}

std::optional<WinnerPlot::Place> WinnerPlot::markedPlace() const {
    for (std::size_t row = 0; row < m_map.upValues.size() && m_marked; ++row) {
        for (std::size_t column = 0; column < m_map.acrossValues.size(); ++column) {
            if (m_map.cells[row][column].holds(*m_marked)) {
                return Place{column, row};
            }
        }
    }
    return std::nullopt;
}

/// A strategy keeps its colour, in another shade for each further device or variant, unless it is the only one.
QColor WinnerPlot::colourOf(std::size_t rival) const {
    const Rival& own = m_map.rivals[rival];
    if (m_map.rivals.size() > 1 &&
        std::ranges::count(m_map.rivals, own.strategy, &Rival::strategy) == std::ssize(m_map.rivals)) {
        return numberedColour(rival);
    }
    return strategyColour(own.strategy).darker(100 + (45 * (own.variant % 4)));
}

void WinnerPlot::paintCell(QPainter& painter, const WinnerCell& cell, const QRectF& box) const {
    if (cell.finishes.empty()) {
        painter.fillRect(box, withAlpha(colours().faint, cell.missing.empty() ? 0x60 : 0xff));
        writeIn(painter, box, cell.missing.empty() ? QString() : toQt(statusName(cell.missing.front().status)), {},
                colours().muted);
        return;
    }
    QRectF stripe(box.topLeft(), QSizeF(box.width() / static_cast<double>(cell.leaders()), box.height()));
    QStringList names;
    QColor fill;
    for (const Finish& finish : cell.finishes) {
        if (finish.isLeader) {
            names += toQt(m_map.rivals[finish.rival].label);
            fill = onPaper(colourOf(finish.rival), alphaOf(cell) / 255.0);
            painter.fillRect(stripe, fill);
            stripe.translate(stripe.width(), 0);
        }
    }
    const QString mark = QString(cell.missing.empty() ? "" : " *") +
                         (std::ranges::any_of(cell.finishes, &Finish::isProvisional) ? " ?" : "");
    if (names.size() > 1) {
        const QString all = names.join(" / ");
        const bool fits = QFontMetricsF(textFont(10)).horizontalAdvance(all) < box.width() - 6;
        writeIn(painter, box, tr("tie") + mark, fits ? all : tr("of %1").arg(names.size()), colours().text);
    } else {
        writeIn(painter, box, names.front() + mark, marginText(cell), textOn(fill));
    }
}

void WinnerPlot::paintAxes(QPainter& painter) const {
    const QRectF area = frame();
    const QFont font = textFont(11);
    drawLine(painter, QRectF(area.left(), 0, width() - area.left(), kTitleHeight),
             tr("The fastest series, and its lead over the next"), textFont(12, QFont::DemiBold), colours().text);
    drawLine(painter, QRectF(0, 0, area.left() - 8, kTitleHeight), toQt(m_map.upParam), font, colours().text,
             Qt::AlignRight);
    // Labels that would run into the one before are left out.
    double reached = height();
    for (std::size_t row = 0; row < m_map.upValues.size(); ++row) {
        if (const double middle = boxOf(0, row).center().y(); reached - middle >= 12) {
            drawLine(painter, QRectF(0, middle - 8, area.left() - 8, kLineHeight), toQt(paramText(m_map.upValues[row])),
                     font, colours().muted, Qt::AlignRight);
            reached = middle;
        }
    }
    reached = 0;
    for (std::size_t column = 0; column < m_map.acrossValues.size(); ++column) {
        const QString text = toQt(paramText(m_map.acrossValues[column]));
        const QRectF label(boxOf(column, 0).center().x() - (widthOf(text) / 2), area.bottom() + 2, widthOf(text) + 2,
                           kLineHeight);
        if (label.left() >= reached) {
            drawLine(painter, label, text, font, colours().muted);
            reached = label.right() + 6;
        }
    }
    drawLine(painter, QRectF(area.left(), area.bottom() + kLineHeight, area.width(), kLineHeight),
             toQt(m_map.slice.param), font, colours().text, Qt::AlignHCenter);
}

void WinnerPlot::paintKey(QPainter& painter) const {
    const QRectF area = frame();
    QRectF line(area.right() + kSwatchRoom, area.top(), width() - area.right() - kSwatchRoom, kLineHeight);
    for (const std::size_t rival : m_leaders) {
        if (line.bottom() <= height() - kLineHeight - 4) {
            painter.fillRect(QRectF(line.left() - 16, line.center().y() - 5, 10, 10), colourOf(rival));
            drawLine(painter, line, toQt(m_map.rivals[rival].label), textFont(11), colours().text);
            line.translate(0, kLineHeight);
        }
    }
    QStringList notes = fixedTexts(m_map.slice);
    notes << toQt(m_map.conditions) << tr("in a tie the 95% intervals overlap");
    for (const std::vector<WinnerCell>& row : m_map.cells) {
        for (const WinnerCell& cell : row) {
            if (!cell.missing.empty() && !cell.finishes.empty()) {
                notes += tr("* some series have no time");
            }
            if (std::ranges::any_of(cell.finishes, &Finish::isProvisional)) {
                notes += tr("? provisional");
            }
        }
    }
    notes.removeDuplicates();
    drawLine(painter, QRectF(2, height() - kLineHeight - 2, width() - 2, kLineHeight), notes.join(" · "), textFont(11),
             colours().muted);
}

void WinnerPlot::paint(QPainter& painter) const {
    if (m_map.cells.empty()) {
        return;
    }
    for (std::size_t row = 0; row < m_map.upValues.size(); ++row) {
        for (std::size_t column = 0; column < m_map.acrossValues.size(); ++column) {
            paintCell(painter, m_map.cells[row][column], boxOf(column, row).adjusted(1, 1, -1, -1));
        }
    }
    paintAxes(painter);
    paintKey(painter);
    if (const std::optional<Place> place = markedPlace()) {
        painter.setPen(QPen(colours().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(boxOf(place->column, place->row));
    }
}

QString WinnerPlot::describe(Place place) const {
    const WinnerCell& cell = m_map.cells[place.row][place.column];
    QStringList lines{valuesText(m_map, place.column, place.row)};
    const QString lead = cell.leaders() > 1 ? tr(", tied") : tr(", the fastest");
    for (const Finish& finish : cell.finishes) {
        lines += toQt(m_map.rivals[finish.rival].label) + ": " + withInterval(Measure::Time, finish.timeNs) +
                 (finish.isLeader ? lead : "") + (finish.isProvisional ? tr(", provisional") : "");
    }
    std::ranges::transform(cell.missing, std::back_inserter(lines), missingText);
    if (lines.size() == 1) {
        lines += tr("Not measured");
    }
    return lines.join('\n');
}

QString WinnerPlot::toolTipAt(QPointF position) const {
    const std::optional<Place> place = placeAt(position);
    return place ? describe(*place)
                 : tr("Each cell names the series with the shortest call, and is stronger the greater its lead. A "
                      "series whose 95% interval overlaps that of the fastest ties with it.");
}

bool WinnerPlot::choose(Place place) {
    const WinnerCell& cell = m_map.cells[place.row][place.column];
    if (cell.finishes.empty() && cell.missing.empty()) {
        return false;
    }
    emit pointChosen(static_cast<qint64>(cell.finishes.empty() ? cell.missing.front().id : cell.finishes.front().id));
    return true;
}

void WinnerPlot::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<Place> place = placeAt(event->position())) {
        choose(*place);
    }
}

void WinnerPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key < Qt::Key_Left || key > Qt::Key_Down) {
        QWidget::keyPressEvent(event);
        return;
    }
    const std::optional<Place> marked = markedPlace();
    Place place = marked.value_or(Place{});
    const auto advance = [&] {
        std::size_t& index = key == Qt::Key_Left || key == Qt::Key_Right ? place.column : place.row;
        index = key == Qt::Key_Right || key == Qt::Key_Up ? index + 1 : index - 1; // Below 0 it wraps past the end.
    };
    if (marked) {
        advance();
    }
    while (place.row < m_map.upValues.size() && place.column < m_map.acrossValues.size() && !choose(place)) {
        advance();
    }
}

QStringList missingNotes(const WinnerMap& map) {
    std::set<std::pair<std::string, PointStatus>> told;
    QStringList notes;
    for (std::size_t row = 0; row < map.upValues.size(); ++row) {
        for (std::size_t column = 0; column < map.acrossValues.size(); ++column) {
            for (const MissingPoint& point : map.cells[row][column].missing) {
                if (told.emplace(point.series, point.status).second) {
                    notes += QObject::tr("First at %1: %2").arg(valuesText(map, column, row), missingText(point));
                }
            }
        }
    }
    return notes;
}

} // namespace opscope::views
