#include "views/inspector/inspector.h"

#include "views/inspector/fields.h"
#include "views/state/device_catalog.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

namespace opscope::views {

Inspector::Inspector(Document& document, const Results& results, const DeviceCatalog& devices, QWidget* parent)
    : QScrollArea(parent), m_document(document), m_results(results), m_devices(devices), m_form(new Form(*this)) {
    setAccessibleName(tr("Inspector"));
    connect(&document, &Document::replaced, this, [this] { m_form->present({}, {}); });
    connect(&document, &Document::changed, this, &Inspector::refresh);
    connect(&document, &Document::selectionChanged, this, &Inspector::refresh);
    connect(&document, &Document::typingMustFinish, m_form, &Form::finishTyping);
    connect(&results, &Results::pointChanged, this, &Inspector::refresh);
    connect(&devices, &DeviceCatalog::completed, this, &Inspector::refresh);
}

void Inspector::editNode() {
    for (const char* key : {"formula", "attribute", "id"}) {
        if (m_form->focusField(key)) {
            return;
        }
    }
}

void Inspector::refresh() {
    const std::vector<std::string>& selection = m_document.selection();
    if (selection.size() > 1) {
        m_form->present({{.kind = Field::Kind::Title, .key = "title", .value = tr("%1 nodes").arg(selection.size())},
                         {.kind = Field::Kind::Note, .key = "summary", .value = tr("Drag or delete them together.")}},
                        {});
        return;
    }
    const std::string path = selection.empty() ? "" : selection.front();
    Fields fields = selection.empty() ? workloadFields(m_document) : nodeFields(m_document, path, m_devices.names());
    const Fields measured = measuredFields(m_document, m_results, path);
    fields.insert(fields.end(), measured.begin(), measured.end());
    m_form->present(fields, toQt(path));
}

} // namespace opscope::views
