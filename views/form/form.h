#pragma once

#include "views/form/field.h"

#include <QWidget>

#include <vector>

class QScrollArea;
class QVBoxLayout;

namespace opscope::views {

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
