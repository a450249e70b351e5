#include "views/compare/compare_tables.h"

#include "engine/measure/point_names.h"
#include "views/compare/verdict_looks.h"
#include "views/results/kinds.h"
#include "views/results/table_cells.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QHeaderView>

#include <algorithm>
#include <array>
#include <cmath>

namespace opscope::views {
namespace {

constexpr std::array<TableColumn, 9> kPairColumns{{
    {"Session", "The session that is compared with the baseline"},
    {"Point", "The series, and the values of the swept parameters"},
    {"Before", "The median time of a call in the baseline", true},
    {"After", "The median time of a call in the other session", true},
    {"Ratio", "After over before. Above 1 is slower", true},
    {"Adjusted", "The ratio that the verdict is judged on, with the machine's changes of pace taken out", true},
    {"Interval",
     "Of the ratio that is judged, from the variation between rounds, and corrected for the number of points", true},
    {"Verdict", "Faster or slower by the minimum effect at least, the same within it, or inconclusive"},
    {"Note", "Why there is no verdict or no partner, or what else to know"},
}};
constexpr int kAdjustedColumn = 5;
constexpr int kNoteColumn = 8;

constexpr std::array<TableColumn, 7> kOpColumns{{
    {"Node", "The path of the drawn node"},
    {"Op", "What ran for it"},
    {"Kind", "A kernel, or the part of overhead that this is"},
    {"Calls", "How often it ran in one call, before and after", true},
    {"Before", "What it added to a traced call in the baseline", true},
    {"After", "What it added to a traced call in the other session", true},
    {"Change", "After less before. It sorts by size, whichever the sign", true},
}};
constexpr int kNodeColumn = 0;
constexpr int kOpColumn = 1;
constexpr int kChangeColumn = 6;
constexpr int kChangeWidth = 110;

constexpr std::array<TableColumn, 4> kDifferenceColumns{{
    {"Topic", "The workload, the settings, the machine, the versions or the disturbances"},
    {"Subject", "What it is that differs"},
    {"In", "The baseline, and below it the other session"},
    {"Value", "What it is in that session"},
}};
constexpr int kValueColumn = 3;

/// Of a column that is as wide as its text, and of the one that takes the rest.
constexpr int kMostLetters = 36;
constexpr int kMostWideLetters = 160;
constexpr int kMostToolTipLetters = 2000;

/// A kernel's name can run to thousands of letters.
TableCell shortCell(const std::string& text, int mostLetters) {
    const auto cut = [whole = toQt(text)](int most) {
        return whole.size() > most ? whole.left(most - 1) + "…" : whole;
    };
    return {.text = cut(mostLetters).simplified(), .toolTip = cut(kMostToolTipLetters)};
}

TableCell sessionCell(const Session& session) {
    return {.text = toQt(sessionNumber(session.summary)), .toolTip = toQt(sessionLabel(session.summary))};
}

TableCell timeCell(const Point& point) {
    return durationCell(point.timeNs ? std::optional(point.timeNs->value) : std::nullopt);
}

TableCell ratioCell(double ratio) {
    return {toQt(ratioText(ratio)), ratio};
}

TableRow rowFor(const Comparison& comparison, const ComparedPoint& pair) {
    const Estimate& ratio = pair.ratio;
    return {sessionCell(comparison.after),
            shortCell(describePair(comparison, pair), 2 * kMostLetters),
            timeCell(pair.before),
            timeCell(pair.after),
            ratioCell(pair.measuredRatio),
            ratioCell(ratio.value),
            hasInterval(ratio)
                ? TableCell{toQt(ratioText(ratio.low) + " – " + ratioText(ratio.high)), ratio.high / ratio.low}
                : TableCell{"–"},
            {.text = verdictText(pair.verdict), .colour = verdictColour(pair.verdict)},
            {toQt(pair.note)}};
}

TableRow rowFor(const Comparison& comparison, const UnpairedPoint& alone) {
    const Session& session = alone.isBefore ? comparison.before : comparison.after;
    const TableCell none{"–"};
    return {sessionCell(comparison.after),
            shortCell(describePoint(alone.point, session.workload.sweep), 2 * kMostLetters),
            alone.isBefore ? timeCell(alone.point) : none,
            alone.isBefore ? none : timeCell(alone.point),
            none,
            none,
            none,
            {.text = QObject::tr("no partner"), .colour = colours().muted},
            {sessionCell(session).text + ": " + toQt(alone.reason)}};
}

TableCell callsCell(const OpChange& change) {
    TableCell cell = countCell(change.callsAfter);
    if (change.callsBefore != change.callsAfter) {
        cell.text.prepend(countCell(change.callsBefore).text + " → ");
    }
    return cell;
}

TableRow rowFor(const OpChange& change, double callNs, bool isSame, double largestNs) {
    const double sizeNs = std::abs(change.changeNs());
    const bool isNew = change.callsBefore == 0 && change.beforeNs == 0;
    const bool isGone = change.callsAfter == 0 && change.afterNs == 0;
    return {change.node.empty() ? TableCell{QObject::tr("(whole call)")} : shortCell(change.node, kMostLetters),
            shortCell(change.op, kMostWideLetters),
            {.text = toQt(change.kind), .toolTip = kindMeaning(change.kind)},
            callsCell(change),
            isNew ? TableCell{QObject::tr("new")} : durationCell(change.beforeNs),
            isGone ? TableCell{QObject::tr("gone")} : durationCell(change.afterNs),
            {.text = toQt(signedDuration(change.changeNs())),
             .number = sizeNs,
             .bar = largestNs > 0 ? sizeNs / largestNs : 0,
             .colour = changeColour(change.changeNs(), callNs, isSame)}};
}

TableCell valueCell(const std::string& text) {
    return text.empty() ? TableCell{"–"} : shortCell(text, kMostToolTipLetters);
}

} // namespace

PairsTable::PairsTable() : DataTable("pairs", tr("The compared points"), kPairColumns, kNoteColumn) {}

void PairsTable::present(Comparisons comparisons) {
    std::vector<TableRow> rows;
    setColumnHidden(kAdjustedColumn, !isAdjusted(comparisons));
    for (const PairPlace& place : pairsOf(comparisons)) {
        rows.push_back(rowFor(comparisons[place.comparison], place.in(comparisons)));
    }
    for (const Comparison& comparison : comparisons) {
        for (const UnpairedPoint& alone : comparison.unpaired) {
            rows.push_back(rowFor(comparison, alone));
        }
    }
    setRows(std::move(rows));
    setColumnHidden(0, comparisons.size() == 1);
}

OpChangesTable::OpChangesTable() : DataTable("op changes", tr("The difference op by op"), kOpColumns, kOpColumn) {
    // The bars need room.
    header()->setSectionResizeMode(kChangeColumn, QHeaderView::Fixed);
    header()->resizeSection(kChangeColumn, kChangeWidth);
}

void OpChangesTable::present(std::span<const OpChange> changes, double callNs, bool isSame) {
    std::vector<TableRow> rows;
    for (const OpChange& change : changes) {
        rows.push_back(rowFor(change, callNs, isSame, std::abs(changes.front().changeNs())));
    }
    setRows(std::move(rows));
    setColumnHidden(kNodeColumn,
                    std::ranges::all_of(changes, [](const OpChange& change) { return change.node.empty(); }));
}

DifferencesTable::DifferencesTable()
    : DataTable("differences", tr("What differs between the sessions"), kDifferenceColumns, kValueColumn) {
    setSelectionMode(NoSelection);
}

void DifferencesTable::present(Comparisons comparisons) {
    std::vector<TableRow> rows;
    for (const Comparison& comparison : comparisons) {
        for (const Difference& difference : comparison.differences) {
            TableCell topic{toQt(difference.topic)};
            TableCell subject = shortCell(difference.subject, kMostLetters);
            rows.push_back({topic, subject, sessionCell(comparison.before), valueCell(difference.before)});
            topic.colour = subject.colour = colours().disabled;
            rows.push_back({topic, subject, sessionCell(comparison.after), valueCell(difference.after)});
        }
        if (comparison.differences.empty()) {
            rows.push_back({{}, {}, sessionCell(comparison.after), {tr("Nothing differs but the times.")}});
        }
    }
    setRows(std::move(rows));
}

} // namespace opscope::views
