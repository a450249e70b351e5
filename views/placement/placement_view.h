#pragma once

#include <QWidget>

class QLabel;
class QStackedLayout;
class QTreeWidget;

namespace opscope::views {

class Document;
class Results;

/// Where each op of the selected point ran, and how long it took.
class PlacementView : public QWidget {
public:
    PlacementView(Document& document, Results& results, QWidget* parent = nullptr);

    /// A list of the session's points, for the caller to place.
    QWidget* controls() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void markSelectedNodes();

    Document& m_document;
    Results& m_results;
    QTreeWidget* m_table;
    QLabel* m_empty;
    QStackedLayout* m_pages;
    QWidget* m_points;
};

} // namespace opscope::views
