#pragma once

#include "engine/analysis/scaling.h"

#include <QObject>

#include <functional>

class QComboBox;

namespace opscope::views {

/// The lists that choose a slice of a sweep, and the slice that they ask for.
class SliceLists : public QObject {
    Q_OBJECT

public:
    /// It makes a list of that name and meaning, which refreshes the view when it is used.
    using ListMaker = std::function<QComboBox*(const QString& name, const QString& meaning)>;

    explicit SliceLists(ListMaker makeList);

    /// Starts afresh if the sweep is another one. Null hides the lists.
    void adopt(const Session* session);
    /// Moves the slice to hold the point, if that is not the one that it was last given.
    void follow(const Point& point);

    const SweepSlice& wanted() const { return m_wanted; }
    const std::string& wantedUpParam() const { return m_upParam; }

    /// Shows the slice as it came out. `upParam` is the second axis of a map, or empty.
    void show(const Scaling& scaling, const std::string& upParam, bool usesBaseline);

signals:
    /// The user has picked a value or a strategy.
    void moved();

private:
    void addFixedList(const SweepAxis& axis);
    void offerStrategies(const Session& session);
    void offerUnits(const Scaling& scaling);

    ListMaker m_makeList;
    Sweep m_sweep;
    SweepSlice m_wanted;
    std::string m_upParam;
    bool m_hasChosenStrategy = false;
    std::optional<PointId> m_followed;

    QComboBox* m_baseline;
    QComboBox* m_axis;
    QComboBox* m_up;
    QComboBox* m_unit;
    QComboBox* m_strategy;
    std::map<std::string, QComboBox*> m_fixed;
};

} // namespace opscope::views
