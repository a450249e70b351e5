#pragma once

#include "engine/analysis/replay_steps.h"

#include <QElapsedTimer>
#include <QObject>

class QTimer;

namespace opscope::views {

class Document;
class Results;

/// Goes through the recorded events of the selected point, one at a time. Each gets the same while, however long it
/// took.
class Replay : public QObject {
    Q_OBJECT

public:
    Replay(const Document& document, const Results& results, QObject* parent);

    bool isOn() const { return m_isOn; }
    /// It starts to play at once.
    void setOn(bool isOn);
    /// Why there is no step while it is on.
    const QString& whyNone() const { return m_whyNone; }
    const ReplayScript& script() const { return m_script; }
    std::size_t index() const { return m_index; }
    /// Null if there is none.
    const ReplayStep* current() const;
    /// How far a copy has come along its wire, from 0 to 1.
    double progress() const { return m_progress; }

    bool isPlaying() const { return m_isPlaying; }
    /// At the end, playing starts over.
    void setPlaying(bool isPlaying);
    /// Each pauses.
    void step(int delta);
    void goTo(std::size_t index);
    double stepsPerSecond() const;
    /// By so many doublings, as far as there are speeds.
    void changeSpeed(int doublings);

signals:
    /// Anything but the progress.
    void changed();
    void moved();

private:
    void load();
    QString whyNoTimeline() const;
    void show(std::size_t index);
    void tick();

    const Document& m_document;
    const Results& m_results;
    QTimer* m_timer;
    QElapsedTimer m_sinceTick;
    ReplayScript m_script;
    std::optional<PointId> m_loadedPoint;
    QString m_whyNone;
    std::size_t m_index = 0;
    double m_progress = 0;
    int m_doublings = 0;
    bool m_isOn = false;
    bool m_isPlaying = false;
};

} // namespace opscope::views
