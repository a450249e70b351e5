#include "views/inspector/fields.h"

#include "engine/edit/edits.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "engine/edit/value_text.h"
#include "engine/edit/wires.h"
#include "engine/workload/file_paths.h"
#include "views/state/document.h"
#include "views/theme/text.h"

#include <QApplication>
#include <QFileDialog>

namespace opscope::views {
namespace {

using Kind = Field::Kind;

QString tr(const char* text) {
    return QObject::tr(text);
}

QString joined(const std::vector<std::string>& names) {
    return toQt(listText(JsonList(names.begin(), names.end())));
}

QString textOf(const DrawnNode& node, const AttributeSpec& spec) {
    const JsonValue* value = findKey(node.attributes, spec.name);
    return value == nullptr ? QString() : toQt(attributeText(spec, *value));
}

/// The attribute's own words, then the parameters that hold one of them.
QStringList wordChoices(const AttributeSpec& spec, const Params& params) {
    QStringList choices;
    for (const std::string_view choice : spec.choices) {
        choices += toQt(choice);
    }
    for (const auto& [name, value] : params) {
        if (const auto* word = value.as<std::string>();
            word != nullptr && std::ranges::count(spec.choices, *word) > 0) {
            choices += toQt(name);
        }
    }
    return choices;
}

Field attributeField(Document& document, const std::string& path, const AttributeSpec& spec) {
    Field field{.kind = Kind::Line,
                .key = "attribute " + toQt(spec.name),
                .label = toQt(spec.name),
                .value = textOf(*findNode(document.workload(), path), spec),
                .placeholder = toQt(spec.fallback),
                .toolTip = toQt(spec.summary)};
    if (spec.type == AttributeType::Expression) {
        field.kind = Kind::Code;
        field.key = "formula";
        field.label = spec.name == "text" ? tr("Formula") : tr("Repeat while");
        field.placeholder = tr("such as x * 2.0 + 1.0");
    } else if (spec.name == "separator") {
        field.toolTip += tr(" One character, or the word tab or space.");
    } else if (spec.name == "decimal") {
        field.kind = Kind::Line;
    } else if (spec.type == AttributeType::Values || spec.type == AttributeType::Text ||
               spec.type == AttributeType::Json) {
        field.kind = Kind::Code;
    } else if (spec.type == AttributeType::Flag || spec.type == AttributeType::Word) {
        field.kind = Kind::Choice;
        field.placeholder = spec.isRequired() ? QString() : tr("%1 (default)").arg(field.placeholder);
        field.choices = spec.type == AttributeType::Flag ? QStringList{"true", "false"}
                                                         : wordChoices(spec, document.workload().params);
    } else if (!spec.choices.empty()) {
        field.placeholder += tr("; or %1").arg(toQt(spec.choices.front()));
    }
    // Checking a tensor from a file means reading the file, which is too slow for each key.
    const bool isSlowToCheck = isOfKind(*findNode(document.workload(), path), OpKind::FileSource);
    return (isSlowToCheck ? editable
                          : editableLive)(document, field, [path, spec](Workload& workload, const std::string& text) {
        setAttribute(workload, path, spec.name, parseAttributeText(spec, text));
    });
}

/// For a `path` or a `pattern`.
Field browseField(Document& document, const std::string& path, std::string_view key) {
    const bool isPattern = key == "pattern";
    const auto browse = [&document, path, key, isPattern](const QString&) {
        const QString folder = toQt(baseFolder(document.workload()).string());
        const QString title = isPattern ? tr("Choose one of the files") : tr("Choose a file");
        const std::string file =
            QFileDialog::getOpenFileName(QApplication::activeWindow(), title, folder).toStdString();
        return file.empty() || document.apply(tr("Choose a file"), [&](Workload& workload) {
            setAttribute(workload, path, key,
                         isPattern ? patternForFilesLike(workload, file) : pathToFile(workload, file));
        });
    };
    return {.kind = Kind::Button,
            .key = "browse",
            .value = tr("Browse…"),
            .toolTip = isPattern ? tr("Takes all files in a folder that end like the one you choose.") : QString(),
            .commit = browse};
}

Field deviceField(Document& document, const DrawnNode& node, const std::string& path, const QStringList& devices) {
    const Field field{.kind = Kind::Choice,
                      .key = "device",
                      .label = tr("Device"),
                      .value = textOf(node, {.name = "device"}),
                      .placeholder = tr("as the run"),
                      .toolTip = tr("Where the node, and any body of it, should run. gpu stands for any accelerator."),
                      .choices = devices + QStringList{"gpu"}};
    return editable(document, field, [path](Workload& workload, const std::string& text) {
        setAttribute(workload, path, "device", parseScalarText(text));
    });
}

/// A misspelt key from a file has no row in the op table, but there must be a way to be rid of it.
void addStrayKeys(Fields& fields, Document& document, const DrawnNode& node, const std::string& path) {
    const OpDef* op = findOp(node.op);
    for (const auto& attribute : node.attributes) {
        const std::string& key = attribute.first;
        if (op != nullptr && op->findAttribute(key) == nullptr && key != "device" && !key.starts_with("x_")) {
            fields.push_back(editable(
                document,
                {.kind = Kind::Button, .key = "stray " + toQt(key), .value = tr("Remove “%1”").arg(toQt(key))},
                [path, key](Workload& workload, const std::string&) { setAttribute(workload, path, key, {}); }));
        }
    }
}

QString inputHint(const OpDef* op, std::size_t index) {
    const Takes takes = op == nullptr || op->inputs.empty() ? Takes::Tensor : op->input(index).takes;
    return takes == Takes::Tensor ? tr("a name or a number")
                                  : (takes == Takes::Stream ? tr("a stream's name") : tr("an arg with a path"));
}

void addInputs(Fields& fields, Document& document, const DrawnNode& node, const std::string& path) {
    const OpDef* op = findOp(node.op);
    Fields rows;
    for (const InputPort& port : inputPorts(node)) {
        if (port.kind != InputPort::Kind::Operand) {
            break;
        }
        const std::size_t index = rows.size();
        rows.push_back(editableLive(document,
                                    {.kind = Kind::Line,
                                     .key = QString("input %1").arg(index),
                                     .label = toQt(port.label),
                                     .value = toQt(valueText(port.value)),
                                     .placeholder = inputHint(op, index),
                                     .toolTip = tr("What the node takes here: %1.").arg(inputHint(op, index))},
                                    [path, index](Workload& workload, const std::string& text) {
                                        setInput(workload, path, index, parseScalarText(text));
                                    }));
    }
    const bool isRange = isOp(node, OpCode::DataRange);
    if (op != nullptr && !isReader(node) && (op->isVariadic || rows.size() < op->inputs.size())) {
        rows.push_back(editable(
            document,
            {.kind = Kind::Button, .key = "add input", .value = isRange ? tr("Add a start") : tr("Add an input")},
            [path](Workload& workload, const std::string&) { appendInput(workload, path, {}); }));
    }
    if (op != nullptr && node.inputs.size() > op->minimumInputs()) {
        rows.push_back(editable(document,
                                {.kind = Kind::Button,
                                 .key = "remove input",
                                 .value = isRange ? tr("Remove the start") : tr("Remove the last input")},
                                [path](Workload& workload, const std::string&) { removeLastInput(workload, path); }));
    }
    addText(fields, Kind::Heading, "inputs", rows.empty() ? QString() : tr("INPUTS"));
    fields.insert(fields.end(), rows.begin(), rows.end());
}

Field outputsField(Document& document, const DrawnGraph& graph, const std::string& path) {
    return editable(
        document,
        {.kind = Kind::Line,
         .key = (toQt(graph.role) + " outputs").trimmed(),
         .label = tr("Outputs"),
         .value = joined(graph.outputs),
         .toolTip = tr("Names with commas between them. y.1 is the second output of y.")},
        [path](Workload& workload, const std::string& text) { setOutputs(workload, path, splitList(text)); });
}

void addBody(Fields& fields, Document& document, const DrawnNode& owner, const DrawnGraph& body,
             const std::string& path) {
    addText(fields, Kind::Heading, toQt(body.role), toQt(body.role).toUpper());
    if ((body.role == "body" && !isOp(owner, OpCode::MapSpec)) || !body.args.empty()) {
        fields.push_back(editable(
            document,
            {.kind = Kind::Line,
             .key = toQt(body.role) + " args",
             .label = tr("Args"),
             .value = joined(body.args),
             .toolTip = takesElements(owner) ? tr("Names for any carried values, then for the parts of an element.")
                                             : tr("The body's names for the inputs, with commas between them.")},
            [path](Workload& workload, const std::string& text) { setArgs(workload, path, splitList(text)); }));
    }
    fields.push_back(outputsField(document, body, path));
}

} // namespace

Fields nodeFields(Document& document, const std::string& path, const QStringList& devices) {
    const DrawnNode& node = *findNode(document.workload(), path);
    const OpDef* op = findOp(node.op);
    Fields fields;
    addText(fields, Kind::Title, "title", toQt(node.op));
    addText(fields, Kind::Note, "summary", op == nullptr ? QString() : toQt(op->summary));
    addText(fields, Kind::Problem, "problem", document.problemAt(path));
    addStrayKeys(fields, document, node, path);
    if (op == nullptr) {
        fields.push_back(
            editable(document, {.kind = Kind::Line, .key = "op", .label = tr("Op"), .value = toQt(node.op)},
                     [path](Workload& workload, const std::string& text) { nodeAt(workload, path).op = text; }));
    } else {
        for (const AttributeSpec& spec : op->attributes) {
            fields.push_back(attributeField(document, path, spec));
            if (spec.name == "path" || spec.name == "pattern") {
                fields.push_back(browseField(document, path, spec.name));
            }
        }
    }
    fields.push_back({.kind = Kind::Line,
                      .key = "id",
                      .label = tr("Id"),
                      .value = toQt(node.id),
                      .toolTip = tr("The name that formulas use. They follow when it changes."),
                      .commit = [&document, path](const QString& text) {
                          return document.renameNode(path, text.trimmed().toStdString());
                      }});
    fields.push_back(
        editable(document,
                 {.kind = Kind::Line,
                  .key = "label",
                  .label = tr("Label"),
                  .value = toQt(node.label),
                  .toolTip = tr("A title for the canvas. Formulas still use the id.")},
                 [path](Workload& workload, const std::string& text) { nodeAt(workload, path).label = text; }));
    fields.push_back(deviceField(document, node, path, devices));
    addFact(fields, tr("Output"), document.typeAt(path), tr("Its dtype and shape at the workload's own parameters."));
    addInputs(fields, document, node, path);
    for (const DrawnGraph& body : node.bodies) {
        addBody(fields, document, node, body, bodyPath(path, body.role));
    }
    return fields;
}

Fields workloadFields(Document& document) {
    const Workload& shown = document.workload();
    Fields fields;
    addText(fields, Kind::Title, "title", tr("Workload"));
    addText(fields, Kind::Problem, "problem", shown.graph.nodes.empty() ? QString() : document.problemAt(""));
    fields.push_back(editable(document,
                              {.kind = Kind::Phrase, .key = "name", .label = tr("Name"), .value = toQt(shown.name)},
                              [](Workload& workload, const std::string& text) { workload.name = text; }));

    fields.push_back(editable(document,
                              {.kind = Kind::Prose, .key = "notes", .label = tr("Notes"), .value = toQt(shown.notes)},
                              [](Workload& workload, const std::string& text) { workload.notes = text; }));
    fields.push_back(outputsField(document, shown.graph, ""));
    return fields;
}

} // namespace opscope::views
