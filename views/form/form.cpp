#include "views/form/form.h"

#include "views/form/form_row.h"

#include <QScrollArea>

#include <algorithm>
#include <utility>

namespace opscope::views {

Form::Form(QScrollArea& area) : m_area(area), m_column(new QVBoxLayout(this)) {
    area.setWidget(this);
    area.setWidgetResizable(true);
    area.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_column->setContentsMargins(16, 6, 16, 12);
    m_column->setSpacing(7);
    m_column->addStretch(1);
}

void Form::present(const Fields& fields, const QString& subject) {
    const bool isNewSubject = std::exchange(m_subject, subject) != subject;
    std::vector<FormRow*> old = std::exchange(m_rows, {});
    for (const Field& field : fields) {
        const auto kept = std::ranges::find_if(
            old, [&](const FormRow* row) { return row->field().key == field.key && row->field().kind == field.kind; });
        FormRow* row = kept == old.end() ? FormRow::make(field) : *kept;
        std::erase(old, row);
        const int index = static_cast<int>(m_rows.size());
        if (m_column->indexOf(row) != index) {
            m_column->removeWidget(row);
            m_column->insertWidget(index, row);
        }
        row->present(field, isNewSubject);
        m_rows.push_back(row);
    }
    for (FormRow* row : old) {
        m_column->removeWidget(row);
        row->retire();
    }
    QWidget* previous = &m_area;
    for (FormRow* row : m_rows) {
        row->show();
        if (!row->field().commit) {
            continue;
        }
        setTabOrder(previous, row->focusProxy());
        previous = row->focusProxy();
    }
}

void Form::finishTyping() {
    // Applying one row can replace the list. Retired rows live until the next turn of the event loop.
    for (FormRow* row : std::vector(m_rows)) {
        row->finishTyping();
    }
}

bool Form::focusField(const QString& keyPrefix) {
    const auto row =
        std::ranges::find_if(m_rows, [&](const FormRow* each) { return each->field().key.startsWith(keyPrefix); });
    if (row != m_rows.end()) {
        (*row)->setFocus();
        (*row)->selectText();
    }
    return row != m_rows.end();
}

} // namespace opscope::views
