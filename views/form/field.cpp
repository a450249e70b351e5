#include "views/form/field.h"

#include "views/state/document.h"

namespace opscope::views {

Field editable(Document& document, Field field, const TextEdit& edit) {
    const QString title = field.kind == Field::Kind::Button ? field.value : QObject::tr("Change “%1”").arg(field.label);
    field.commit = [&document, title, edit](const QString& text) {
        return document.apply(title, [&](Workload& workload) { edit(workload, text.toStdString()); });
    };
    return field;
}

Field editableLive(Document& document, Field field, const TextEdit& edit) {
    field.tryOut = [&document, edit](const std::optional<QString>& text) {
        if (text) {
            document.tryOut([&](Workload& workload) { edit(workload, text->toStdString()); });
        } else {
            document.dropDraft();
        }
    };
    return editable(document, std::move(field), edit);
}

void addText(Fields& fields, Field::Kind kind, const QString& key, const QString& text) {
    if (!text.isEmpty()) {
        fields.push_back({.kind = kind, .key = key, .value = text});
    }
}

void addFact(Fields& fields, const QString& label, const QString& value, const QString& toolTip) {
    if (!value.isEmpty()) {
        fields.push_back({.kind = Field::Kind::Fact, .key = label, .label = label, .value = value, .toolTip = toolTip});
    }
}

} // namespace opscope::views
