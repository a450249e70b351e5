#pragma once

#include <QScrollArea>

namespace opscope::views {

class DeviceCatalog;
class Document;
class Form;
class Results;

/// The right panel: the selected node, or else the workload as a whole.
class Inspector : public QScrollArea {
public:
    Inspector(Document& document, const Results& results, const DeviceCatalog& devices, QWidget* parent = nullptr);

    /// Puts the cursor in the selected node's formula, or else in its first attribute or its id.
    void editNode();

private:
    void refresh();

    Document& m_document;
    const Results& m_results;
    const DeviceCatalog& m_devices;
    Form* m_form;
};

} // namespace opscope::views
