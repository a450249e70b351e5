#pragma once

#include <QStringList>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace opscope {
struct Workload;
}

namespace opscope::views {

class Document;

/// One row of a form, as a value.
struct Field {
    enum class Kind : std::uint8_t {
        Title,
        Heading,
        Note,
        Problem,
        Fact,   ///< a label and a value to read
        Line,   ///< a short text, applied by Enter or by leaving it
        Phrase, ///< the same, on as many lines as it needs
        Code,   ///< a phrase in the code font
        Prose,  ///< text in which Enter starts a line
        Choice, ///< one of `choices`, or nothing for the default that `placeholder` names
        Slider, ///< one of `choices`, applied at each move
        Button,
    };

    Kind kind = Kind::Note;
    /// Tells the row from the others, and becomes its editor's object name.
    QString key;
    QString label;
    QString value;
    QString placeholder;
    QString toolTip;
    QStringList choices;
    /// Applies what the user entered. False if that was refused.
    std::function<bool(const QString&)> commit;
    /// Hears of text that is not applied yet, and of nothing once there is none. It may be empty.
    std::function<void(const std::optional<QString>&)> tryOut;
};

using Fields = std::vector<Field>;
using TextEdit = std::function<void(Workload&, const std::string&)>;

/// Makes what is entered in the field one undoable edit.
Field editable(Document& document, Field field, const TextEdit& edit);
/// The same, with the canvas showing its effect and its errors as it is typed.
Field editableLive(Document& document, Field field, const TextEdit& edit);

/// Neither adds a row for an empty text.
void addText(Fields& fields, Field::Kind kind, const QString& key, const QString& text);
void addFact(Fields& fields, const QString& label, const QString& value, const QString& toolTip = {});

} // namespace opscope::views
