#include "views/parameters/parameter_fields.h"

#include "engine/edit/edits.h"
#include "engine/edit/value_text.h"
#include "engine/errors.h"
#include "views/state/document.h"
#include "views/theme/text.h"

#include <algorithm>

namespace opscope::views {
namespace {

using Kind = Field::Kind;

void addParam(Workload& workload, const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    const JsonValue value = equals == std::string::npos ? JsonValue() : parseScalarText(assignment.substr(equals + 1));
    if (value.as<std::monostate>() != nullptr) {
        throw InputError("write a name and a value, as in width = 16");
    }
    setParam(workload, toQt(assignment.substr(0, equals)).trimmed().toStdString(), value);
}

void addParams(Fields& fields, Document& document) {
    if (document.workload().params.empty()) {
        fields.push_back({.kind = Kind::Note,
                          .key = "no params",
                          .value = QObject::tr(
                              "No parameters yet. Add one, such as n = 1024, and use it in a shape or a formula.")});
    }
    for (const auto& param : document.workload().params) {
        const std::string& name = param.first;
        fields.push_back(editable(
            document,
            {.kind = Kind::Line,
             .key = "param " + toQt(name),
             .label = toQt(name),
             .value = toQt(valueText(param.second)),
             .toolTip = QObject::tr("The value where it is not swept. Clear it to remove the parameter.")},
            [name](Workload& workload, const std::string& text) { setParam(workload, name, parseScalarText(text)); }));
    }
    fields.push_back(editable(document,
                              {.kind = Kind::Line,
                               .key = "new param",
                               .label = QObject::tr("Add"),
                               .placeholder = QObject::tr("name = value"),
                               .toolTip = QObject::tr("A new parameter: a number, a boolean or a word.")},
                              addParam));
}

void addSweep(Fields& fields, Document& document) {
    const Workload& shown = document.workload();
    if (!shown.params.empty()) {
        fields.push_back({.kind = Kind::Heading,
                          .key = "sweeps",
                          .value = QObject::tr("SWEEP"),
                          .toolTip = QObject::tr("Run measures every combination of these values.")});
    }
    Fields unswept;
    for (const auto& param : shown.params) {
        const std::string& name = param.first;
        const auto axis = std::ranges::find(shown.sweep, name, &SweepAxis::param);
        const bool isSwept = axis != shown.sweep.end();
        (isSwept ? fields : unswept)
            .push_back(editable(document,
                                {.kind = Kind::Code,
                                 .key = "sweep " + toQt(name),
                                 .label = QObject::tr("Values of %1").arg(toQt(name)),
                                 .value = isSwept ? toQt(listText(axis->values)) : QString(),
                                 .placeholder = QObject::tr("none; try 1..4096 x4"),
                                 .toolTip = QObject::tr("A list such as 1, 16, 256, or a range such as 1..4096 x4.")},
                                [name](Workload& workload, const std::string& text) {
                                    setSweep(workload, name, parseSweepText(workload.params, name, text));
                                }));
    }
    fields.insert(fields.end(), unswept.begin(), unswept.end());
}

} // namespace

Fields parameterFields(Document& document) {
    Fields fields;
    addParams(fields, document);
    addSweep(fields, document);
    return fields;
}

} // namespace opscope::views
