#pragma once

#include "engine/store/pipeline_record.h"
#include "views/results/result_view.h"

class QScrollArea;

namespace opscope::views {

class FunctionTable;
class LanesPlot;
class StageFlow;

/// The stages, the workers and the functions of the selected point.
class PipelineView : public ResultView {
public:
    PipelineView(Document& document, Results& results);

protected:
    QString present() override;
    void markSelection() override;
    void writePicture(const std::filesystem::path& path) override;
    CsvTable tableOfData() override;

private:
    PipelineRecord m_record;
    QScrollArea* m_page;
    StageFlow* m_flow;
    LanesPlot* m_lanes;
    FunctionTable* m_functions;
    QLabel* m_functionNote;
};

} // namespace opscope::views
