#pragma once

#include "views/results/result_view.h"

class QTreeWidget;

namespace opscope::views {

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
    QTreeWidget* m_table;
};

} // namespace opscope::views
