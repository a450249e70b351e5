#pragma once

#include "engine/passes/code_listing.h"
#include "views/results/result_view.h"

class QLineEdit;

namespace opscope::views {

class CodePane;

/// The selected point's plan after each pass, and the source of its generated kernels.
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

    std::vector<CodeListing> m_listings;
    std::size_t m_shown = 0;
    /// The name that the user picked last. It holds for every point that has such a listing.
    std::string m_wanted;
    CodePane* m_pane;
    QComboBox* m_list = nullptr;
    QLabel* m_summary;
    QLineEdit* m_find;
};

} // namespace opscope::views
