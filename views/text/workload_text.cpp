#include "views/text/workload_text.h"

#include "engine/errors.h"
#include "engine/workload/text_places.h"
#include "engine/workload/workload_file.h"
#include "views/state/document.h"
#include "views/theme/text.h"

#include <utility>

namespace opscope::views {

WorkloadText::WorkloadText(Document& document) : m_document(document) {
    connect(&document, &Document::replaced, this, [this] { m_typed.reset(); });
    connect(&document, &Document::changed, this, &WorkloadText::changed);
    connect(&document, &Document::typingMustFinish, this, &WorkloadText::apply);
}

QString WorkloadText::formatted() const {
    QString text = toQt(formatWorkload(m_document.workload()));
    // Qt's editors turn these into spaces and line breaks. They can stand only in strings, where an escape is as good.
    for (const char16_t special : {u'\u00a0', u'\u2028', u'\u2029'}) {
        text.replace(QChar(special), "\\u" + QString::number(special, 16).rightJustified(4, '0'));
    }
    return text;
}

QString WorkloadText::text() const {
    return m_typed ? *m_typed : formatted();
}

bool WorkloadText::isOvertaken() const {
    return m_typed && m_original != formatted();
}

std::optional<TextFault> WorkloadText::fault() const {
    const std::string shown = text().toStdString();
    try {
        if (m_typed) {
            parseWorkload(shown);
        } else if (const std::vector<Problem>& problems = m_document.inspection().problems; !problems.empty()) {
            const Problem& first = problems.front();
            const std::optional<TextPosition> place = placeOfNode(shown, first.node);
            const QString lead = place ? tr("line %1, column %2: ").arg(place->line).arg(place->column) : QString();
            return TextFault{lead + toQt(Error(first.node, first.message).what()), place};
        }
    } catch (const Error& error) {
        return TextFault{toQt(error.problem()), placeOfError(error)};
    }
    return std::nullopt;
}

void WorkloadText::type(const QString& text) {
    if (!m_typed) {
        m_original = formatted();
    }
    m_typed = text == m_original ? std::nullopt : std::optional(text);
    emit changed();
}

void WorkloadText::discard() {
    m_typed.reset();
    emit changed();
    emit discarded();
}

bool WorkloadText::apply() {
    if (!m_typed || fault()) {
        return !m_typed;
    }
    // Taken away first, since the edit may ask all editors to finish again.
    const QString typed = *std::exchange(m_typed, std::nullopt);
    const bool isApplied = m_document.apply(tr("Edit the text"), [&](Workload& workload) {
        Workload read = parseWorkload(typed.toStdString());
        read.folder = workload.folder;
        workload = std::move(read);
    });
    if (!isApplied) {
        m_typed = typed;
    }
    emit changed();
    return isApplied;
}

bool WorkloadText::settle() {
    const bool areOthersDone = m_document.finishTyping();
    if (const std::optional<TextFault> left = m_typed ? fault() : std::nullopt) {
        emit refused(tr("Mend the text first, or discard the typing. At %1").arg(left->message));
    }
    return areOthersDone && !m_typed;
}

} // namespace opscope::views
