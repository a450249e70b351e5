#include "views/presenting/stage.h"

#include "engine/analysis/point_text.h"
#include "engine/analysis/trace_overview.h"
#include "engine/measure/units.h"
#include "views/bars/message_bars.h"
#include "views/presenting/stage_canvas.h"
#include "views/replay/replay.h"
#include "views/replay/replay_bar.h"
#include "views/results/line_label.h"
#include "views/results/result_view.h"
#include "views/state/results.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QPushButton>
#include <QTabBar>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kLessonWidth = 350;
constexpr int kSideWidth = 300;

QWidget* holderOf(std::initializer_list<QWidget*> parts) {
    auto* holder = new QWidget;
    auto* column = new QVBoxLayout(holder);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    for (QWidget* part : parts) {
        column->addWidget(part);
    }
    return holder;
}

bool isEmpty(const QWidget* view) {
    const auto* results = qobject_cast<const ResultView*>(view);
    return results != nullptr && results->isEmpty();
}

} // namespace

Stage::Stage(Document& document, Results& results, Replay& replay)
    : m_results(results), m_replay(replay), m_tabs(new QTabBar), m_run(quietButton("stage run", {}, {})),
      m_banner(new Banner), m_row(new QHBoxLayout), m_caption(new LineLabel("stage caption")),
      m_keys(plainLabel({}, "muted")), m_isReplaying(replay.isOn()) {
    setObjectName("stage");
    setWindowTitle(tr("Opscope – presenting"));
    setAccessibleName(tr("Presentation"));
    m_tabs->setObjectName("stage views");
    m_tabs->setAccessibleName(tr("Views"));
    m_tabs->setExpanding(false);
    m_tabs->setFocusPolicy(Qt::NoFocus);
    QPushButton* replaying = quietButton("stage replay", tr("Replay"), tr("Go through one call op by op (R)"));
    QPushButton* leave = quietButton("stage leave", tr("Leave"), tr("End the presentation (Esc)"));
    auto* head = new QHBoxLayout;
    head->setContentsMargins(8, 2, 8, 2);
    head->addWidget(m_tabs, 1);
    for (QPushButton* button : {m_run, replaying, leave}) {
        head->addWidget(button);
    }
    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(14, 3, 14, 4);
    foot->addWidget(m_caption, 1);
    foot->addSpacing(12);
    foot->addWidget(m_keys);
    auto* column = new QVBoxLayout(&page());
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addLayout(head);
    column->addWidget(m_banner);
    column->addLayout(m_row, 1);
    column->addLayout(foot);
    m_slides.push_back(
        {.holder = addHolder(holderOf({new StageCanvas(document, results, replay), new ReplayBar(replay)}), -1)});
    m_tabs->addTab(tr("Canvas"));

    connect(m_tabs, &QTabBar::currentChanged, this, &Stage::showSlide);
    connect(m_run, &QPushButton::clicked, this, [this] { emit m_progress.isEmpty() ? runWanted() : stopWanted(); });
    connect(replaying, &QPushButton::clicked, this, [this] { pressKey(Qt::Key_R); });
    connect(leave, &QPushButton::clicked, this, &Stage::leaveWanted);
    connect(&results, &Results::pointChanged, this, &Stage::showFooter);
    connect(&replay, &Replay::changed, this, [this] {
        if (std::exchange(m_isReplaying, m_replay.isOn()) != m_replay.isOn()) {
            m_tabs->setCurrentIndex(m_replay.isOn() ? 0 : m_tabs->currentIndex());
            showSlide();
        }
    });
    showRun({});
}

QWidget* Stage::addHolder(QWidget* content, int index) {
    QWidget* holder = holderOf({content});
    // Whatever room a view would like, it gets what the stage has.
    holder->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_row->insertWidget(index, holder, 1);
    content->show();
    return holder;
}

void Stage::addView(const QString& title, QWidget* view, bool besideCanvas) {
    m_slides.push_back({view, addHolder(view, -1), besideCanvas});
    m_slides.back().holder->hide();
    m_tabs->addTab(title);
}

void Stage::setLesson(QWidget* lesson, std::function<void(int)> step) {
    m_stepLesson = std::move(step);
    m_lessonHolder = addHolder(lesson, 0);
    m_lessonHolder->setFixedWidth(kLessonWidth);
    showSlide();
}

void Stage::showView(const QWidget* view) {
    if (const auto slide = std::ranges::find(m_slides, view, &Slide::view); slide != m_slides.end()) {
        m_tabs->setCurrentIndex(static_cast<int>(slide - m_slides.begin()));
    }
}

QString Stage::currentTitle() const {
    return m_tabs->tabText(m_tabs->currentIndex());
}

void Stage::showSlide() {
    const Slide& shown = m_slides.at(static_cast<std::size_t>(m_tabs->currentIndex()));
    if (shown.view != nullptr) {
        m_replay.setOn(false);
    }
    // Three columns would leave the canvas too small to read, and a replay needs all the width that there is.
    const bool isShared = shown.isBesideCanvas && m_lessonHolder == nullptr;
    for (const Slide& slide : m_slides) {
        slide.holder->setVisible(&slide == &shown || (isShared && slide.view == nullptr));
    }
    shown.holder->setMaximumWidth(isShared ? kSideWidth : QWIDGETSIZE_MAX);
    if (m_lessonHolder != nullptr) {
        m_lessonHolder->setVisible(!m_replay.isOn());
    }
    // The focus must not pass to a field, which would take the arrow keys.
    page().setFocus();
    showFooter();
}

void Stage::stepView(int delta) {
    const int start = m_tabs->currentIndex();
    for (int index = start + delta; index >= 0 && index < m_tabs->count(); index += delta) {
        m_tabs->setCurrentIndex(index);
        if (!isEmpty(m_slides.at(static_cast<std::size_t>(index)).view)) {
            return;
        }
    }
    m_tabs->setCurrentIndex(start);
}

void Stage::stepPoint(int delta) {
    if (const Point* point = m_results.point()) {
        const std::vector<Point>& points = m_results.session()->points;
        const std::ptrdiff_t index =
            std::clamp<std::ptrdiff_t>(point - points.data() + delta, 0, std::ssize(points) - 1);
        m_results.selectPoint(points[static_cast<std::size_t>(index)].id);
    }
}

bool Stage::pressKey(int key) {
    // A presenter's remote sends these.
    if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        key = key == Qt::Key_PageUp ? Qt::Key_Left : Qt::Key_Right;
    }
    if (m_replay.isOn() && pressReplayKey(m_replay, key)) {
        return true;
    }
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        const int delta = key == Qt::Key_Left ? -1 : 1;
        m_stepLesson ? m_stepLesson(delta) : stepView(delta);
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
        stepPoint(key == Qt::Key_Up ? -1 : 1);
    } else if (key == Qt::Key_R) {
        m_replay.setOn(!m_replay.isOn());
    } else {
        return false;
    }
    return true;
}

void Stage::keyPressEvent(QKeyEvent* event) {
    const bool isPlain = !event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier);
    if (event->key() == Qt::Key_Escape && !hasPopup()) {
        emit leaveWanted();
    } else if (!isPlain || pageNeedsKeys() || !pressKey(event->key())) {
        Magnifier::keyPressEvent(event);
    }
}

void Stage::closeEvent(QCloseEvent* /*event*/) {
    emit leaveWanted();
}

void Stage::showRun(const QString& progress) {
    m_progress = progress;
    m_run->setText(progress.isEmpty() ? tr("Run") : tr("Stop"));
    showFooter();
}

void Stage::showFooter() {
    QString caption = m_progress;
    if (const Point* point = m_results.point(); caption.isEmpty() && point != nullptr) {
        const Session& session = *m_results.session();
        caption = toQt(isTrace(session) ? session.summary.name : pointCaption(session, *point)) + " · " +
                  toQt(point->timeNs ? formatDuration(point->timeNs->value) : std::string(statusName(point->status)));
    }
    m_caption->setText(caption);
    const QString steps = m_stepLesson ? tr("← → lesson") : tr("← → views");
    m_keys->setText(m_replay.isOn() ? tr("← → ops   ↑ ↓ points   Space pause   R end the replay   Esc leave")
                                    : steps + tr("   ↑ ↓ points   R replay   Esc leave"));
}

} // namespace opscope::views
