#pragma once

#include <QFrame>

class QLabel;
class QPushButton;
class QSlider;

namespace opscope::views {

class Replay;

/// The controls of a replay, and its step in words. It shows while the replay is on.
class ReplayBar : public QFrame {
public:
    explicit ReplayBar(Replay& replay);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void follow();

    Replay& m_replay;
    QPushButton* m_play;
    QList<QWidget*> m_needSteps;
    QSlider* m_position;
    QLabel* m_count;
    QLabel* m_speed;
    QLabel* m_words;
    QLabel* m_gaps;
};

/// Space, the arrows to the left and right, Home, End, plus and minus. False for any other key.
bool pressReplayKey(Replay& replay, int key);

} // namespace opscope::views
