#pragma once

#include <QStringList>
#include <QWidget>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

class QScrollArea;
class QVBoxLayout;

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

class FormRow;

/// Shows fields. A row whose key stays keeps its widgets, so the focus and half-typed text survive an update.
class Form : public QWidget {
public:
    /// Fills the area, and follows it in the order of the Tab key.
    explicit Form(QScrollArea& area);

    /// Half-typed text is dropped if `subject` is not the last call's.
    void present(const Fields& fields, const QString& subject);
    void finishTyping();
    /// Focuses the first editor whose key starts so, with its text selected. False if there is none.
    bool focusField(const QString& keyPrefix);

private:
    QScrollArea& m_area;
    QVBoxLayout* m_column;
    std::vector<FormRow*> m_rows;
    QString m_subject;
};

} // namespace opscope::views
