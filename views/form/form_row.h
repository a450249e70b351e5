#pragma once

#include "views/form/field.h"

#include <QBoxLayout>
#include <QWidget>

class QLabel;

namespace opscope::views {

/// The widgets of one field.
class FormRow : public QWidget {
public:
    /// Of the class that suits the field's kind.
    static FormRow* make(const Field& field);

    const Field& field() const { return m_field; }
    void present(const Field& field, bool dropsTyping);
    /// Losing the focus must not apply text to a field that is gone.
    void retire();

    virtual void finishTyping() {}
    virtual void selectText() {}

protected:
    virtual void showValue(bool dropsTyping) = 0;

    /// The label, if the field has one, goes beside or above the widget.
    void arrange(const Field& field, QWidget* widget, QBoxLayout::Direction direction = QBoxLayout::LeftToRight);
    /// The wheel scrolls the form, and edits nothing.
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool commit(const QString& text) const;

private:
    Field m_field;
    QLabel* m_label = nullptr;
};

} // namespace opscope::views
