#pragma once

#include "engine/findings/finding.h"
#include "views/bars/run_bar.h"

#include <QObject>

namespace opscope {

namespace views {
class FindingsView;
class TrialCard;
} // namespace views

class MainWindow;

/// "Apply and re-run": makes a finding's change in the window, and has its point measured with and without it. The
/// session that the finding is of stays on show.
class RemedyTrials : public QObject {
public:
    RemedyTrials(MainWindow& window, views::FindingsView& findings, views::RunBar& runBar);

private:
    void begin(const Finding& finding, const QStringList& flags);
    /// Each gives what it could not do, or nothing.
    QString edit(const Remedy& remedy);
    QString switchToolbar(const Remedy& remedy);
    void end(const std::vector<SessionId>& sessions, const QString& trouble);
    bool isEditOnTop() const;
    void undo();
    void showChange();
    void openInCompare();

    struct Edit {
        Workload before;
        Workload after;
        /// Of the history, once it was made.
        int index = 0;
    };

    MainWindow& m_window;
    views::RunBar& m_runBar;
    views::TrialCard& m_card;
    std::optional<Edit> m_edit;
    std::optional<views::RunChoices> m_choicesBefore;
    std::vector<SessionId> m_pair;
    bool m_isMeasuring = false;
    bool m_isUndone = false;
};

} // namespace opscope
