#include "views/replay/replay_bar.h"

#include "views/replay/replay.h"
#include "views/results/line_label.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPushButton>
#include <QSlider>

namespace opscope::views {

ReplayBar::ReplayBar(Replay& replay)
    : m_replay(replay), m_play(quietButton("replay play", {}, tr("Play or pause (Space)"))),
      m_position(new QSlider(Qt::Horizontal)), m_count(plainLabel({}, "muted")), m_speed(plainLabel({}, "muted")),
      m_words(new LineLabel("replay step")), m_gaps(plainLabel({}, "stale")) {
    setObjectName("replayBar");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    const auto addButton = [&](const char* name, const QString& text, const QString& meaning, const auto& action) {
        QPushButton* button = quietButton(name, text, meaning);
        button->setAccessibleName(meaning);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
        return button;
    };
    m_play->setProperty("role", "pill");
    m_play->setFixedWidth(64);
    row->addWidget(m_play);
    m_needSteps = {m_play, m_position,
                   addButton("replay back", tr("Back"), tr("The event before (←)"), [&replay] { replay.step(-1); }),
                   addButton("replay next", tr("Next"), tr("The next event (→)"), [&replay] { replay.step(1); })};
    m_position->setObjectName("replay position");
    m_position->setAccessibleName(tr("The event of the replay. Space plays and pauses"));
    row->addWidget(m_position, 1);
    row->addSpacing(6);
    row->addWidget(m_count);
    row->addSpacing(10);
    addButton("replay slower", "−", tr("Slower (-)"), [&replay] { replay.changeSpeed(-1); });
    row->addWidget(m_speed);
    addButton("replay faster", "+", tr("Faster (+)"), [&replay] { replay.changeSpeed(1); });
    addButton("replay close", tr("Close"), tr("End the replay"), [&replay] { replay.setOn(false); });
    m_count->setObjectName("replay count");
    m_gaps->setObjectName("replay gaps");
    m_gaps->setWordWrap(true);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(14, 6, 10, 6);
    column->setSpacing(4);
    column->addLayout(row);
    column->addWidget(m_words);
    column->addWidget(m_gaps);
    setFocusProxy(m_position);

    connect(m_play, &QPushButton::clicked, this, [&replay] { replay.setPlaying(!replay.isPlaying()); });
    connect(m_position, &QSlider::actionTriggered, this,
            [this] { m_replay.goTo(static_cast<std::size_t>(m_position->sliderPosition())); });
    connect(&replay, &Replay::changed, this, &ReplayBar::follow);
    hide();
    // On a stage, it may join a replay that is under way.
    QMetaObject::invokeMethod(this, &ReplayBar::follow, Qt::QueuedConnection);
}

void ReplayBar::follow() {
    setVisible(m_replay.isOn());
    const ReplayScript& script = m_replay.script();
    const bool hasSteps = m_replay.current() != nullptr;
    for (QWidget* control : m_needSteps) {
        control->setEnabled(hasSteps);
    }
    m_position->setRange(0, static_cast<int>(script.steps.size()) - (hasSteps ? 1 : 0));
    m_position->setValue(static_cast<int>(m_replay.index()));
    m_play->setText(m_replay.isPlaying() ? tr("Pause") : tr("Play"));
    const QString count = tr("%L1 of %L2");
    // As wide as it gets, so that the slider stands still.
    m_count->setMinimumWidth(
        m_count->fontMetrics().horizontalAdvance(count.arg(script.steps.size()).arg(script.steps.size())) + 4);
    m_count->setText(hasSteps ? count.arg(m_replay.index() + 1).arg(script.steps.size()) : QString());
    m_speed->setText(tr("%1 a second").arg(m_replay.stepsPerSecond()));
    m_words->setText(hasSteps ? toQt(describeStep(script, m_replay.index())) : m_replay.whyNone());
    m_gaps->setText(toQt(script.gaps));
    m_gaps->setVisible(!script.gaps.empty());
}

void ReplayBar::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        m_replay.setOn(false);
    } else if (!pressReplayKey(m_replay, event->key())) {
        QFrame::keyPressEvent(event);
    }
}

bool pressReplayKey(Replay& replay, int key) {
    switch (key) {
    case Qt::Key_Space:
        replay.setPlaying(!replay.isPlaying());
        return true;
    case Qt::Key_Left:
    case Qt::Key_Right:
        replay.step(key == Qt::Key_Left ? -1 : 1);
        return true;
    case Qt::Key_Home:
    case Qt::Key_End:
        replay.goTo(key == Qt::Key_Home ? 0 : replay.script().steps.size());
        return true;
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Minus:
        replay.changeSpeed(key == Qt::Key_Minus ? -1 : 1);
        return true;
    default:
        return false;
    }
}

} // namespace opscope::views
