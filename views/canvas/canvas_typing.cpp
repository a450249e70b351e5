#include "views/canvas/canvas_typing.h"

#include "engine/edit/edits.h"
#include "engine/edit/looks.h"
#include "engine/edit/op_traits.h"
#include "engine/edit/paths.h"
#include "views/canvas/canvas_view.h"
#include "views/canvas/node_looks.h"
#include "views/state/document.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

namespace opscope::views {

CanvasTyping::CanvasTyping(Document& document, CanvasView& view) : QObject(&view), m_document(document), m_view(view) {
    connect(&document, &Document::typingMustFinish, this, [this] {
        if (m_editor) {
            m_editor->finish();
        }
    });
    // What it edits may be gone after another step, such as an undo.
    connect(&document, &Document::changed, this, [this] {
        if (m_editor && m_document.workload() != m_opened) {
            m_editor->cancel();
        }
    });
}

CanvasTyping::~CanvasTyping() {
    if (m_editor) {
        m_editor->cancel();
    }
}

void CanvasTyping::open(InlineEditor::Task task, const QRectF& field, const QRectF& card) {
    if (m_editor) {
        m_editor->cancel();
    }
    m_field = field;
    m_card = card;
    m_opened = m_document.workload();
    m_editor = new InlineEditor(std::move(task), m_view);
    follow();
}

void CanvasTyping::follow() {
    if (m_editor) {
        m_editor->place(m_view.mapFromScene(m_field).boundingRect(), m_view.mapFromScene(m_card).boundingRect());
    }
}

void CanvasTyping::editFormula(const std::string& path) {
    const DrawnNode& node = *findNode(m_document.workload(), path);
    const auto editTo = [path, key = formulaKey(node)](const QString& text) -> Document::Edit {
        return [=](Workload& workload) { setAttribute(workload, path, key, text.trimmed().toStdString()); };
    };
    InlineEditor::Task task{
        .name = tr("Formula of %1").arg(toQt(node.id)),
        .text = toQt(formulaOf(node)),
        .font = codeFont(12),
        .commit = [this,
                   editTo](const QString& text) { return m_document.apply(tr("Change the formula"), editTo(text)); },
        .tryOut =
            [this, editTo, path](const QString& text) {
                m_document.tryOut(editTo(text));
                m_field = m_view.canvas().lookOf(path)->formulaArea();
                follow();
            },
        .onClose = [this] { m_document.dropDraft(); },
        .complete =
            [this, path](const std::string& beforeCursor) {
                return completionsFor(m_document.workload(), m_document.inspection(), path, beforeCursor);
            }};
    const NodeLook& look = *m_view.canvas().lookOf(path);
    const bool continuesWire = isOp(node, OpCode::Expr) && parseReference(formulaOf(node));
    open(std::move(task), look.formulaArea(),
         QRectF(look.box.topLeft(), QSizeF(look.box.width(), look.isContainer ? kContainerHeaderHeight : kCardHeight)));
    if (continuesWire) {
        m_editor->moveCursor(QTextCursor::End);
    }
}

void CanvasTyping::rename(const std::string& path) {
    const QRectF title = m_view.canvas().lookOf(path)->titleArea();
    open({.name = tr("Id of the node"),
          .text = toQt(findNode(m_document.workload(), path)->id),
          .font = textFont(13, QFont::DemiBold),
          .commit = [this,
                     path](const QString& text) { return m_document.renameNode(path, text.trimmed().toStdString()); }},
         title, title);
}

void CanvasTyping::editNote(std::size_t index, const Note& note) {
    const auto commit = [this, index, pos = note.pos](const QString& text) {
        return m_document.apply(tr("Write a note"),
                                [&](Workload& workload) { setNote(workload, index, {text.toStdString(), pos}); });
    };
    open({.name = tr("Note"), .text = toQt(note.text), .font = textFont(12), .hasLines = true, .commit = commit},
         toRect(note.box()), toRect(note.box()));
}

} // namespace opscope::views
