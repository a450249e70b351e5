#pragma once

#include "views/canvas/inline_editor.h"

#include <QPointer>

namespace opscope {
struct Note;
}

namespace opscope::views {

class CanvasView;
class Document;

/// Opens editors on the canvas, one at a time, and makes edits of what is typed in them.
class CanvasTyping : public QObject {
public:
    CanvasTyping(Document& document, CanvasView& view);
    ~CanvasTyping() override;

    /// The node must be in sight. Its errors show as the formula is typed.
    void editFormula(const std::string& path);
    void rename(const std::string& path);
    /// `index` may be one past the last note.
    void editNote(std::size_t index, const Note& note);
    /// Keeps the editor over its node when the view moves.
    void follow();

private:
    void open(InlineEditor::Task task, const QRectF& field, const QRectF& card);

    Document& m_document;
    CanvasView& m_view;
    QPointer<InlineEditor> m_editor;
    Workload m_opened;
    QRectF m_field;
    QRectF m_card;
};

} // namespace opscope::views
