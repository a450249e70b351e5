#pragma once

#include "engine/workload/source_text.h"

#include <QObject>

#include <optional>

namespace opscope::views {

class Document;

struct TextFault {
    QString message;
    std::optional<TextPosition> place;
};

/// The document as JSON, and what has been typed over that and not yet applied. Text that cannot be read stays here
/// until it is mended or discarded, whatever happens to the workload meanwhile.
class WorkloadText : public QObject {
    Q_OBJECT

public:
    explicit WorkloadText(Document& document);

    /// What was typed, or else the workload.
    QString text() const;
    bool hasTyping() const { return m_typed.has_value(); }
    /// Whether the workload has been edited elsewhere since the typing began.
    bool isOvertaken() const;
    /// Why the typed text cannot be read; with nothing typed, the checker's first complaint.
    std::optional<TextFault> fault() const;

    void type(const QString& text);
    void discard();
    /// Makes one undoable step of the typed text, if that can be read. True if no typing is left.
    bool apply();
    /// Has all editors apply their typing, as a run or a save needs. False if one could not, and the user has been
    /// told.
    bool settle();

signals:
    void changed();
    void discarded();
    /// The text has to be mended before the user can go on.
    void refused(const QString& reason);

private:
    QString formatted() const;

    Document& m_document;
    std::optional<QString> m_typed;
    /// The text that the typing began on.
    QString m_original;
};

} // namespace opscope::views
