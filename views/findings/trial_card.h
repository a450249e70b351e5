#pragma once

#include "views/findings/card.h"

class QProgressBar;

namespace opscope {
struct Comparison;
}

namespace opscope::views {

/// A remedy on trial: first how far the measuring has come, and then the times before and after.
class TrialCard : public Card {
    Q_OBJECT

public:
    TrialCard();

    /// `note` says what the reader must know besides, or is empty.
    void begin(const QString& remedy, const QString& point, const QString& note);
    void showProgress(int done, int total);
    void showOutcome(const Comparison& trial);
    void showNoOutcome(const QString& reason);
    /// `state` says what has become of the change in the window.
    void showChange(const QString& state, bool canUndo);
    void dismiss();
    bool isOpen() const { return !isHidden(); }

signals:
    void openChanged();
    void stopWanted();
    void undoWanted();
    void compareWanted();

private:
    void end(const QString& outcome, bool canCompare);
    void clearBars();

    QLabel* m_title;
    QPushButton* m_close;
    QLabel* m_point;
    QProgressBar* m_progress;
    QLabel* m_outcome;
    QWidget* m_bars;
    QLabel* m_note;
    QLabel* m_change;
    QPushButton* m_stop;
    QPushButton* m_undo;
    QPushButton* m_compare;
};

} // namespace opscope::views
