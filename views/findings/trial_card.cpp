#include "views/findings/trial_card.h"

#include "engine/findings/trial.h"
#include "views/compare/verdict_looks.h"
#include "views/findings/share_bar.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include <algorithm>

namespace opscope::views {
namespace {

void addBar(QGridLayout& grid, int row, const QString& name, const Estimate& timeNs, double longestNs,
            std::function<QColor()> colour) {
    auto* bar = new ShareBar(timeNs.value / longestNs, std::move(colour), 11);
    bar->setObjectName("bar " + name.toLower());
    bar->setToolTip(QObject::tr("95% interval: %1 to %2").arg(durationText(timeNs.low), durationText(timeNs.high)));
    grid.addWidget(plainLabel(name, "muted"), row, 0);
    grid.addWidget(bar, row, 1);
    grid.addWidget(plainLabel(durationText(timeNs.value), "fact"), row, 2, Qt::AlignRight);
}

} // namespace

TrialCard::TrialCard()
    : Card("trial", "trialCard"), m_title(wrappedLabel("trial title", {}, "cardTitle")),
      m_close(quietButton("close trial", "×", tr("Put this away. The change stays, and so do the two sessions."))),
      m_point(wrappedLabel("trial point", {}, "muted")), m_progress(new QProgressBar),
      m_outcome(wrappedLabel("trial outcome", {}, "fact")), m_bars(new QWidget),
      m_note(wrappedLabel("trial note", {}, "stale")), m_change(wrappedLabel("trial change", {}, "muted")),
      m_stop(quietButton("stop trial", tr("Stop"), tr("Stop measuring"))),
      m_undo(quietButton("undo trial", tr("Undo"), tr("Take the change back"))),
      m_compare(quietButton("compare trial", tr("Open in Compare"), tr("See the difference op by op"))) {
    m_close->setProperty("role", "closer");
    m_close->setAccessibleName(tr("Put the outcome away"));
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(8);
    m_progress->setAccessibleName(tr("Progress of the measuring"));
    auto* grid = new QGridLayout(m_bars);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    auto* heading = new QHBoxLayout;
    heading->addWidget(m_title, 1);
    heading->addWidget(m_close, 0, Qt::AlignTop);
    column().addLayout(heading);
    for (QWidget* part : std::initializer_list<QWidget*>{m_point, m_progress, m_bars, m_outcome, m_note, m_change}) {
        column().addWidget(part);
    }
    auto* buttons = new QHBoxLayout;
    for (QPushButton* button : {m_stop, m_undo, m_compare}) {
        button->setProperty("role", "pill");
        buttons->addWidget(button);
    }
    buttons->addStretch();
    column().addLayout(buttons);
    hide();

    connect(m_close, &QPushButton::clicked, this, &TrialCard::dismiss);
    connect(m_stop, &QPushButton::clicked, this, &TrialCard::stopWanted);
    connect(m_undo, &QPushButton::clicked, this, &TrialCard::undoWanted);
    connect(m_compare, &QPushButton::clicked, this, &TrialCard::compareWanted);
}

void TrialCard::clearBars() {
    qDeleteAll(m_bars->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    m_bars->hide();
}

void TrialCard::begin(const QString& remedy, const QString& point, const QString& note) {
    m_title->setText(remedy);
    m_point->setText(point);
    m_note->setText(note);
    m_note->setVisible(!note.isEmpty());
    m_outcome->setText(tr("Measuring with and without it, in turns…"));
    clearBars();
    showProgress(0, 1);
    m_progress->show();
    m_stop->show();
    m_close->hide();
    m_compare->hide();
    show();
    emit openChanged();
}

void TrialCard::showProgress(int done, int total) {
    m_progress->setRange(0, std::max(total, 1));
    m_progress->setValue(done);
}

void TrialCard::showOutcome(const Comparison& trial) {
    if (!trial.points.empty()) {
        const ComparedPoint& pair = trial.points.front();
        const Estimate before = pair.before.timeNs.value_or(Estimate());
        const Estimate after = pair.after.timeNs.value_or(Estimate());
        const double longestNs = std::max(before.value, after.value);
        auto& grid = *static_cast<QGridLayout*>(m_bars->layout());
        addBar(grid, 0, tr("Before"), before, longestNs, [] { return colours().muted; });
        addBar(grid, 1, tr("After"), after, longestNs, [verdict = pair.verdict] { return verdictColour(verdict); });
        m_bars->show();
    }
    end(toQt(trialOutcome(trial)), !trial.points.empty());
}

void TrialCard::showNoOutcome(const QString& reason) {
    end(reason, false);
}

void TrialCard::end(const QString& outcome, bool canCompare) {
    m_outcome->setText(outcome);
    m_progress->hide();
    m_close->show();
    m_compare->setVisible(canCompare);
    m_stop->hide();
}

void TrialCard::showChange(const QString& state, bool canUndo) {
    m_change->setText(state);
    m_undo->setVisible(canUndo);
}

void TrialCard::dismiss() {
    if (isOpen()) {
        hide();
        emit openChanged();
    }
}

} // namespace opscope::views
