#pragma once

#include "engine/passes/code_listing.h"
#include "engine/store/session.h"
#include "views/results/result_view.h"

class QLineEdit;

namespace opscope::views {

class CodePane;

/// The selected point's plan after each pass, and the source of its generated kernels; or the open workload as
/// a script for a Python framework.
class CodeView : public ResultView {
    Q_OBJECT

public:
    CodeView(Document& document, Results& results);

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    const CodeListing& shown() const { return m_listings.at(m_shown); }
    bool showsScript() const;
    void addSources();
    QString presentPoint();
    QString presentScript();
    void followPoint();
    void saveScript();

    std::vector<CodeListing> m_listings;
    std::size_t m_shown = 0;
    /// The name that the user picked last. It holds for every point that has such a listing.
    std::string m_wanted;
    /// The same for ways.
    QString m_wantedWay;
    std::optional<PointId> m_followedPoint;
    CodePane* m_pane;
    QComboBox* m_source = nullptr;
    QComboBox* m_ways = nullptr;
    QWidget* m_points = nullptr;
    QComboBox* m_list = nullptr;
    QLabel* m_summary;
    QLineEdit* m_find;
    QPushButton* m_copy;
    QPushButton* m_save;
};

} // namespace opscope::views
