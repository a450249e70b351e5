#pragma once

#include <QScrollArea>

namespace opscope::views {

class Document;
class Form;
class Results;
class RunPlace;

/// The right panel: the selected node, or else the workload as a whole.
class Inspector : public QScrollArea {
public:
    Inspector(Document& document, const Results& results, const RunPlace& place);

    /// Puts the cursor in the selected node's formula, or else in its first attribute or its id.
    void editNode();

private:
    void refresh();

    Document& m_document;
    const Results& m_results;
    const RunPlace& m_place;
    Form* m_form;
};

} // namespace opscope::views
