#pragma once

#include <QWidget>

class QLabel;
class QPushButton;
class QScrollArea;
class QStackedLayout;

namespace opscope::views {

class Document;
class FunctionTable;
class LanesPlot;
class Results;
class StageFlow;

/// The stages, the workers and the functions of the selected point.
class PipelineView : public QWidget {
    Q_OBJECT

public:
    PipelineView(Document& document, Results& results, QWidget* parent = nullptr);

    /// A strip for the caller to place, with the session's points and Export.
    QWidget* controls() const { return m_controls; }
    /// Asks for a file, and writes the view to it.
    void exportView();

signals:
    void failed(const QString& reason);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void markSelectedNodes();

    Document& m_document;
    Results& m_results;
    StageFlow* m_flow;
    LanesPlot* m_lanes;
    FunctionTable* m_functions;
    QLabel* m_functionNote;
    QScrollArea* m_page;
    QLabel* m_empty;
    QStackedLayout* m_pages;
    QWidget* m_controls;
    QPushButton* m_export;
};

} // namespace opscope::views
