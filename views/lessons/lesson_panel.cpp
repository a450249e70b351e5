#include "views/lessons/lesson_panel.h"

#include "views/theme/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

#include <utility>

namespace opscope::views {
namespace {

/// A text's height follows from its width, and the sheet's from those, so it takes a few turns.
void settleLayouts() {
    constexpr int kTurns = 4;
    for (int turn = 0; turn < kTurns; ++turn) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }
}

} // namespace

LessonPanel::LessonPanel(QWidget* parent)
    : QWidget(parent), m_controls(new QWidget), m_number(plainLabel({}, "muted")),
      m_previous(quietButton("previous lesson", tr("‹ Previous"), tr("The lesson before this one"))),
      m_next(quietButton("next lesson", tr("Next ›"), tr("The lesson after this one"))), m_scroll(new QScrollArea),
      m_running(new QWidget), m_activity(plainLabel({})), m_progress(new QProgressBar) {
    setFocusPolicy(Qt::ClickFocus);
    auto* bar = new QHBoxLayout(m_controls);
    bar->setContentsMargins(4, 0, 0, 0);
    bar->setSpacing(0);
    bar->addWidget(m_number, 1);
    bar->addWidget(m_previous);
    bar->addWidget(m_next);
    connect(m_previous, &QPushButton::clicked, this, [this] { emit neighbourWanted(-1); });
    connect(m_next, &QPushButton::clicked, this, [this] { emit neighbourWanted(1); });

    m_scroll->setWidgetResizable(true);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A bar that came and went would wrap the text anew each time.
    m_scroll->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    QScrollBar* scrollBar = m_scroll->verticalScrollBar();
    const auto hideIdleHandle = [scrollBar] {
        scrollBar->setStyleSheet(scrollBar->maximum() > 0 ? "" : "QScrollBar::handle { background: transparent; }");
    };
    connect(scrollBar, &QScrollBar::rangeChanged, this, hideIdleHandle);
    hideIdleHandle();

    QPushButton* stop = quietButton("stop lesson", tr("Stop"), tr("Stop measuring"));
    connect(stop, &QPushButton::clicked, this, &LessonPanel::stopWanted);
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(8);
    m_progress->setAccessibleName(tr("Progress of the lesson's run"));
    auto* strip = new QHBoxLayout(m_running);
    strip->setContentsMargins(12, 6, 6, 6);
    strip->addWidget(m_activity);
    strip->addWidget(m_progress, 1);
    strip->addWidget(stop);
    m_running->hide();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(m_scroll, 1);
    column->addWidget(m_running);
}

void LessonPanel::showState(const LessonState& state, Place place) {
    m_state = state;
    m_number->setText(tr("%1 of %2").arg(state.number).arg(state.count));
    m_previous->setEnabled(state.number > 1);
    m_next->setEnabled(state.number < state.count);
    m_activity->setText(state.activity);
    m_running->setVisible(!state.activity.isEmpty());
    showProgress(0, 1);
    makeSheet(place);
}

void LessonPanel::showProgress(int done, int total) {
    m_progress->setRange(0, total);
    m_progress->setValue(done);
}

void LessonPanel::offerFramework(const QString& title) {
    if (m_state) {
        m_state->framework = title;
        m_sheet->offerFramework(title);
    }
}

void LessonPanel::restyle() {
    if (!m_state) {
        return;
    }
    const QWidget* focus = window()->focusWidget();
    const QString focused = isAncestorOf(focus) ? focus->objectName() : QString();
    makeSheet(Place::Same);
    if (QWidget* same = focused.isEmpty() ? nullptr : m_sheet->findChild<QWidget*>(focused)) {
        same->setFocus();
    }
}

void LessonPanel::makeSheet(Place place) {
    const int scrolled = place == Place::Top ? 0 : m_scroll->verticalScrollBar()->value();
    const bool hadFocus = hasFocus() || isAncestorOf(window()->focusWidget());
    if (hadFocus) {
        setFocus();
    }
    if (QWidget* old = m_scroll->takeWidget()) {
        // This may be one of its own clicks.
        old->setParent(this);
        old->deleteLater();
    }
    const QFontInfo type(testAttribute(Qt::WA_SetFont) ? font() : QApplication::font());
    m_sheet = new LessonSheet(*m_state, type.pixelSize());
    connect(m_sheet, &LessonSheet::predicted, this, &LessonPanel::predicted);
    connect(m_sheet, &LessonSheet::frameworksChosen, this, &LessonPanel::frameworksChosen);
    connect(m_sheet, &LessonSheet::frameworksChosen, this,
            [this](bool addsThem) { m_state->addsFrameworks = addsThem; });
    connect(m_sheet, &LessonSheet::linkChosen, this, &LessonPanel::linkChosen);
    connect(m_sheet, &LessonSheet::againWanted, this, &LessonPanel::againWanted);
    connect(m_sheet, &LessonSheet::nextWanted, this, [this] { emit neighbourWanted(1); });
    m_scroll->setWidget(m_sheet);
    m_sheet->show();
    // New widgets would come after all others of the window.
    QWidget* last = this;
    for (QWidget* stop : m_sheet->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if ((stop->focusPolicy() & Qt::TabFocus) != 0) {
            setTabOrder(std::exchange(last, stop), stop);
        }
    }
    settleLayouts();
    m_scroll->verticalScrollBar()->setValue(scrolled);
    if (place == Place::Try) {
        m_scroll->ensureVisible(0, m_sheet->endOfTry());
    }
}

QStringList LessonPanel::links() const {
    return m_sheet.isNull() ? QStringList() : m_sheet->links();
}

void LessonPanel::markLink(int index) {
    if (!m_sheet.isNull()) {
        m_scroll->ensureVisible(0, m_sheet->markLink(index).y(), 0, m_scroll->height() / 3);
    }
}

// Under a style sheet, only windows hear of the application's font.
void LessonPanel::showEvent(QShowEvent* /*event*/) {
    window()->installEventFilter(this);
}

bool LessonPanel::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::ApplicationFontChange) {
        changeEvent(event);
    }
    return false;
}

void LessonPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange ||
        event->type() == QEvent::ApplicationFontChange) {
        QMetaObject::invokeMethod(this, &LessonPanel::restyle, Qt::QueuedConnection);
    }
}

} // namespace opscope::views
