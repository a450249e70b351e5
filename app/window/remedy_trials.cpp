#include "app/window/remedy_trials.h"

#include "app/window/main_window.h"
#include "engine/analysis/point_text.h"
#include "engine/analysis/session_points.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/errors.h"
#include "engine/execute/strategy.h"
#include "engine/findings/trial.h"
#include "views/findings/findings_view.h"
#include "views/findings/trial_card.h"
#include "views/theme/text.h"

#include <QUndoStack>

#include <algorithm>

namespace opscope {
namespace {

using views::toQt;
using views::TrialCard;

} // namespace

RemedyTrials::RemedyTrials(MainWindow& window, views::FindingsView& findings, views::RunBar& runBar)
    : QObject(&findings), m_window(window), m_runBar(runBar), m_card(findings.trial()) {
    RunController* runs = &window.runs();
    connect(&findings, &views::FindingsView::remedyWanted, this, &RemedyTrials::begin);
    connect(runs, &RunController::runningChanged, &findings, &views::FindingsView::setRunning);
    connect(runs, &RunController::trialEnded, this, &RemedyTrials::end);
    connect(runs, &RunController::progressed, this, [this](int done, int total) { m_card.showProgress(done, total); });
    connect(runs, &RunController::runningChanged, this, [this](bool isRunning) {
        if (isRunning && !m_isMeasuring) {
            m_card.dismiss();
        }
    });
    connect(&window.document(), &views::Document::replaced, this, [this, runs] {
        m_edit.reset();
        m_choicesBefore.reset();
        m_card.dismiss();
        if (m_isMeasuring) {
            runs->stop();
        }
    });
    connect(&window.document().history(), &QUndoStack::indexChanged, this, &RemedyTrials::showChange);
    connect(&m_card, &TrialCard::stopWanted, runs, &RunController::stop);
    connect(&m_card, &TrialCard::undoWanted, this, &RemedyTrials::undo);
    connect(&m_card, &TrialCard::compareWanted, this, &RemedyTrials::openInCompare);
}

void RemedyTrials::begin(const Finding& finding, const QStringList& flags) {
    const Session* session = m_window.results().session();
    const Point* point = session != nullptr ? findPoint(*session, finding.point) : nullptr;
    if (point == nullptr || !finding.remedy || m_window.runs().isRunning() || !m_window.document().finishTyping()) {
        return;
    }
    const Remedy& remedy = *finding.remedy;
    m_edit.reset();
    m_choicesBefore.reset();
    m_isUndone = false;
    QStringList notes;
    if (!m_window.results().describes(m_window.document().workload())) {
        notes += tr("The times are of the workload as this session ran it, without your later edits.");
    }
    notes += {edit(remedy), switchToolbar(remedy)};
    notes.removeAll({});
    m_card.begin(toQt(remedy.text), toQt(pointCaption(*session, *point)), notes.join(' '));
    showChange();
    m_isMeasuring = true;
    m_window.runs().tryRemedy(session->summary.id, flags);
}

QString RemedyTrials::edit(const Remedy& remedy) {
    views::Document& document = m_window.document();
    for (const NodeEdit& each : remedy.edits) {
        const DrawnNode* measured = findNode(m_window.results().session()->workload, each.node);
        const DrawnNode* drawn = findNode(document.workload(), each.node);
        // Another node may have taken its name since.
        if (drawn == nullptr || measured == nullptr ||
            (drawn->op != measured->op && (each.key != "op" || each.value != JsonValue(drawn->op)))) {
            return tr("The canvas no longer has %1 as it was, and is left alone.").arg(toQt(each.node));
        }
    }
    Edit made{.before = document.workload()};
    if (!remedy.edits.empty()) {
        document.applyAndSelect(toQt(remedy.text), [&](Workload& workload) {
            applyEdits(remedy, workload);
            return std::vector{remedy.edits.front().node};
        });
    }
    if (document.workload() != made.before) {
        made.after = document.workload();
        made.index = document.history().index();
        m_edit = std::move(made);
    }
    return {};
}

QString RemedyTrials::switchToolbar(const Remedy& remedy) {
    const auto only = [](const std::string& name) { return name.empty() ? QStringList() : QStringList{toQt(name)}; };
    const views::RunChoices before = m_runBar.choices();
    m_runBar.switchTo(
        {.strategies = only(remedy.strategy), .devices = only(remedy.device), .dataModes = only(remedy.data)});
    if (m_runBar.choices() != before) {
        m_choicesBefore = before;
    }
    return remedy.threads == 0
               ? QString()
               : tr("The toolbar has no threads; `opscope-cli run --threads %1` sets them.").arg(remedy.threads);
}

void RemedyTrials::end(const std::vector<SessionId>& sessions, const QString& trouble) {
    m_isMeasuring = false;
    m_pair = sessions;
    try {
        const SessionReader& reader = m_window.results().reader();
        const auto isFinished = [&](SessionId id) { return reader.load(id).summary.status == SessionStatus::Finished; };
        if (sessions.size() == 2 && std::ranges::all_of(sessions, isFinished)) {
            m_card.showOutcome(compareTrial(reader, sessions.front(), sessions.back()));
        } else {
            m_card.showNoOutcome(trouble.isEmpty() ? tr("It ended before it could be judged.")
                                                   : tr("It could not be measured: %1").arg(trouble));
        }
    } catch (const Error& error) {
        m_card.showNoOutcome(tr("It could not be judged: %1").arg(toQt(error.what())));
    }
}

bool RemedyTrials::isEditOnTop() const {
    return m_edit && m_window.document().history().index() == m_edit->index &&
           computesTheSame(m_window.document().workload(), m_edit->after);
}

void RemedyTrials::undo() {
    if (std::optional<views::RunChoices> choices = std::exchange(m_choicesBefore, std::nullopt)) {
        if (choices->strategies.isEmpty()) {
            for (const StrategyInfo& strategy : strategies()) {
                choices->strategies += toQt(strategy.name);
            }
        }
        m_runBar.switchTo(*choices);
        m_isUndone = true;
    }
    if (isEditOnTop()) {
        m_window.document().history().undo();
    }
    showChange();
}

void RemedyTrials::showChange() {
    if (isEditOnTop()) {
        m_card.showChange(tr("The canvas has the change. Run measures the whole sweep with it."), true);
    } else if (m_choicesBefore) {
        m_card.showChange(tr("The toolbar is switched to it. Run measures the whole sweep that way."), true);
    } else if (m_edit ? computesTheSame(m_window.document().workload(), m_edit->before) : m_isUndone) {
        m_card.showChange(tr("The change has been taken back."), false);
    } else if (m_edit) {
        m_card.showChange(tr("Other edits have followed. Edit > Undo goes back through them."), false);
    } else {
        m_card.showChange(tr("Nothing in the window was changed."), false);
    }
}

// ComparedSessions::compare() would open the later session, and so trade the sweep for its one point.
void RemedyTrials::openInCompare() {
    m_window.results().compared().choose(m_pair);
    m_window.panels().reveal(m_window.panels().named("compare"));
}

} // namespace opscope
