#include "views/inspector/inspector.h"

#include "views/form/form.h"
#include "views/inspector/fields.h"
#include "views/inspector/measured_fields.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/state/run_place.h"
#include "views/theme/text.h"

namespace opscope::views {

Inspector::Inspector(Document& document, const Results& results, const RunPlace& place)
    : m_document(document), m_results(results), m_place(place), m_form(new Form(*this)) {
    setAccessibleName(tr("Inspector"));
    connect(&document, &Document::replaced, this, [this] { m_form->present({}, {}); });
    connect(&document, &Document::changed, this, &Inspector::refresh);
    connect(&document, &Document::selectionChanged, this, &Inspector::refresh);
    connect(&document, &Document::typingMustFinish, m_form, &Form::finishTyping);
    connect(&results, &Results::pointChanged, this, &Inspector::refresh);
    connect(&place, &RunPlace::devicesChanged, this, &Inspector::refresh);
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
    Fields fields =
        selection.empty() ? workloadFields(m_document) : nodeFields(m_document, path, m_place.devices().names());
    const Fields measured = measuredFields(m_document, m_results, path);
    fields.insert(fields.end(), measured.begin(), measured.end());
    m_form->present(fields, toQt(path));
}

} // namespace opscope::views
