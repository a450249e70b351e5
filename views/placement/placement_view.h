#pragma once

#include "engine/store/session.h"
#include "views/results/result_view.h"

class QLineEdit;

namespace opscope::views {

class DataTable;
class PeerTables;

/// Where each op of the selected point ran, and how long it took.
class PlacementView : public ResultView {
public:
    PlacementView(Document& document, Results& results);

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    bool showsPython() const;
    QString presentPython();
    void offerKinds();
    void offerOrders();

    DataTable* m_table;
    PeerTables* m_peers;
    QLabel* m_summary;
    QLineEdit* m_filter;
    QComboBox* m_kind = nullptr;
    QComboBox* m_order = nullptr;
    /// The ops that pass the filters, as the table's rows.
    std::vector<OpRecord> m_shown;
    double m_wholeNs = 0;
};

} // namespace opscope::views
