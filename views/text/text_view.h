#pragma once

#include <QWidget>

class QLabel;
class QPushButton;
class QSyntaxHighlighter;
class QTimer;

namespace opscope::views {

class Document;
class NumberedEditor;
class WorkloadText;

/// Edits the workload as JSON. The text is checked in each pause of the typing, and applied when the user leaves it.
class TextView : public QWidget {
public:
    TextView(const Document& document, WorkloadText& text, QWidget* parent = nullptr);

    /// Puts the cursor where the text is wrong.
    void goToFault();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void changeEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void arrange();
    /// As actions(), for a menu.
    void addCommands();
    void takeTyping();
    void followText();
    void refresh();
    void showStatus();
    void applyOrPointOut();
    void goToSelection();

    const Document& m_document;
    WorkloadText& m_text;
    NumberedEditor* m_editor;
    QSyntaxHighlighter* m_highlighter;
    QLabel* m_status;
    QLabel* m_place;
    QPushButton* m_apply;
    QPushButton* m_discard;
    QTimer* m_pause;
    /// The editor and the text are being made alike, so a change of one must not go back to the other.
    bool m_isCopying = false;
};

} // namespace opscope::views
