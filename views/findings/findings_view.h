#pragma once

#include "views/findings/findings_sheet.h"
#include "views/results/result_view.h"

class QLineEdit;
class QScrollArea;
class QVBoxLayout;

namespace opscope::views {

class Card;
class TrialCard;

/// The causes of the selected point's time or of every series', the largest first, and the warnings about the workload.
class FindingsView : public ResultView {
    Q_OBJECT

public:
    FindingsView(Document& document, Results& results);

    TrialCard& trial() const { return *m_trial; }
    /// No remedy can be tried while something is being measured.
    void setRunning(bool isRunning);

signals:
    /// `flags` name the finding to `opscope-cli apply`.
    void remedyWanted(const opscope::Finding& finding, const QStringList& flags);

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    bool showsAllSeries() const;
    /// Nothing unless the field holds a count.
    std::optional<double> calls() const;
    /// Says why there is no point to explain, or nothing.
    QString gather();
    /// All that the cards show, so that they are left alone while it stays the same.
    QString fingerprint() const;
    void layOutCards();
    void addWarning(const Warning& warning);
    void addFinding(const FindingsSheet::Entry& entry, int rank);
    void addRemark(const FindingsSheet::Remark& remark);
    void addHeadline(Card& card, const QString& text, const std::string& node);
    void addPointLink(Card& card, PointId point, const QString& caption);
    void addRemedy(Card& card, const FindingsSheet::Entry& entry, int rank);
    void selectNode(const std::string& node);

    QWidget* m_choices;
    QComboBox* m_scope;
    QLineEdit* m_calls;
    QScrollArea* m_scroller;
    TrialCard* m_trial;
    QLabel* m_lead;
    QVBoxLayout* m_cards;
    FindingsSheet m_sheet;
    QString m_shownFingerprint;
    bool m_isRunning = false;
};

} // namespace opscope::views
