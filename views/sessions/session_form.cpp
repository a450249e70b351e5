#include "views/sessions/session_form.h"

#include "engine/analysis/session_facts.h"
#include "views/state/stored_sessions.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QTextEdit>
#include <QTimer>

#include <algorithm>

namespace opscope::views {
namespace {

/// Notes are stored this long after the last key, so that a crash loses few of them.
constexpr int kTypingPauseMs = 700;
constexpr int kNotesHeight = 62;

std::vector<std::string> sharedTags(const std::vector<SessionSummary>& sessions) {
    std::vector<std::string> tags = sessions.empty() ? std::vector<std::string>() : sessions.front().tags;
    for (const SessionSummary& session : sessions) {
        std::erase_if(tags, [&](const std::string& tag) { return std::ranges::count(session.tags, tag) == 0; });
    }
    return tags;
}

QString factRows(const QString& heading, const std::vector<SessionFact>& facts) {
    const QString muted = "color: " + colours().muted.name();
    QString rows =
        QString("<tr><td colspan=2 style='%1; font-size: 10px; font-weight: 600; padding-top: 8px'>%2</td></tr>")
            .arg(muted, heading.toUpper());
    for (const auto& [label, text] : facts) {
        rows += QString("<tr><td style='%1; padding-right: 8px'>%2</td><td>%3</td></tr>")
                    .arg(muted, toQt(label).toHtmlEscaped(), toQt(text).toHtmlEscaped());
    }
    return facts.empty() ? QString() : rows;
}

} // namespace

SessionForm::SessionForm(StoredSessions& store)
    : m_store(store), m_tags(new QLineEdit), m_notes(new QTextEdit), m_pause(new QTimer(this)),
      m_disturbances(plainLabel({}, "stale")), m_facts(plainLabel({}, "fact")) {
    setAccessibleName(tr("About the selected session"));
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_tags->setObjectName("session tags");
    m_tags->setAccessibleName(tr("Tags"));
    m_tags->setToolTip(plainToolTip(tr("Words with commas or spaces between them. Search for one with tag:word")));
    m_notes->setObjectName("session notes");
    m_notes->setAccessibleName(tr("Notes"));
    m_notes->setPlaceholderText(tr("Notes"));
    m_notes->setAcceptRichText(false);
    m_notes->setTabChangesFocus(true);
    m_notes->setFixedHeight(kNotesHeight);
    m_disturbances->setObjectName("session disturbances");
    m_facts->setObjectName("session facts");
    m_facts->setTextFormat(Qt::RichText);
    m_facts->setAlignment(Qt::AlignTop);

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(0, 0, 0, 6);
    column->setSpacing(6);
    for (QWidget* field : std::initializer_list<QWidget*>{m_tags, m_notes}) {
        field->installEventFilter(this);
        column->addWidget(field);
    }
    for (QLabel* label : {m_disturbances, m_facts}) {
        label->setWordWrap(true);
        // One long word must not widen the fields.
        label->setMinimumWidth(1);
        column->addWidget(label);
    }
    column->addStretch();
    setWidget(page);

    m_pause->setSingleShot(true);
    m_pause->setInterval(kTypingPauseMs);
    connect(m_notes, &QTextEdit::textChanged, m_pause, qOverload<>(&QTimer::start));
    connect(m_pause, &QTimer::timeout, this, &SessionForm::storeNotes);
    connect(m_tags, &QLineEdit::returnPressed, this, &SessionForm::storeTags);
}

void SessionForm::present(std::vector<SessionSummary> sessions) {
    if (!std::ranges::equal(sessions, m_sessions, {}, &SessionSummary::id, &SessionSummary::id)) {
        storeTags();
        storeNotes();
        m_tags->setModified(false);
        m_notes->clear();
        m_notes->document()->setModified(false);
    }
    m_sessions = std::move(sessions);
    fillFields();
    fillFacts();
}

void SessionForm::editTags() {
    m_tags->setFocus();
    ensureWidgetVisible(m_tags);
}

void SessionForm::editNotes() {
    m_notes->setFocus();
    m_notes->moveCursor(QTextCursor::End);
    ensureWidgetVisible(m_notes);
}

void SessionForm::fillFields() {
    const bool isDeleted = !m_sessions.empty() && m_sessions.front().isDeleted;
    m_tags->setVisible(!m_sessions.empty());
    m_tags->setReadOnly(isDeleted);
    m_tags->setPlaceholderText(m_sessions.size() > 1 ? tr("Tags for all %1").arg(m_sessions.size()) : tr("Tags"));
    if (!m_tags->isModified()) {
        m_sharedTags = sharedTags(m_sessions);
        QStringList words;
        std::ranges::transform(m_sharedTags, std::back_inserter(words), toQt);
        if (m_tags->text() != words.join(", ")) {
            m_tags->setText(words.join(", "));
        }
    }
    m_notes->setReadOnly(isDeleted);
    m_notes->setVisible(m_sessions.size() == 1);
    const QString notes = m_sessions.size() == 1 ? toQt(m_sessions.front().notes) : QString();
    if (!m_notes->document()->isModified() && m_notes->toPlainText().trimmed() != notes.trimmed()) {
        m_notes->setPlainText(notes);
        m_notes->document()->setModified(false);
    }
}

void SessionForm::fillFacts() {
    const std::optional<SessionDetails> details =
        m_sessions.size() == 1 ? m_store.details(m_sessions.front().id) : std::nullopt;
    m_disturbances->setVisible(details && !details->disturbances.empty());
    if (!details) {
        m_facts->setText(m_sessions.empty() ? tr("Select a session to see its tags, notes and machine.") : QString());
        return;
    }
    QStringList sentences;
    for (const Disturbance& disturbance : details->disturbances) {
        sentences += toQt(disturbance.text);
    }
    m_disturbances->setText(sentences.join('\n'));
    std::vector<SessionFact> extent{
        {"points", tr("%1 of %2").arg(details->points).arg(details->plannedPoints).toStdString()}};
    if (const std::string& workload = m_sessions.front().workload; !workload.empty()) {
        extent.insert(extent.begin(), {"workload", workload});
    }
    m_facts->setText("<table cellspacing=2>" + factRows(tr("Session"), extent) +
                     factRows(tr("Machine"), sessionFacts(details->machine)) +
                     factRows(tr("Settings"), sessionFacts(details->settings)) + "</table>");
}

void SessionForm::storeTags() {
    if (m_tags->isModified()) {
        std::vector<SessionId> ids;
        std::ranges::transform(m_sessions, std::back_inserter(ids), &SessionSummary::id);
        m_tags->setModified(!m_store.retag(ids, m_sharedTags, m_tags->text()));
    }
}

void SessionForm::storeNotes() {
    if (m_notes->document()->isModified() && m_sessions.size() == 1) {
        m_notes->document()->setModified(!m_store.setNotes(m_sessions.front().id, m_notes->toPlainText()));
    }
}

bool SessionForm::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (watched != m_tags && watched != m_notes) {
        if (type == QEvent::PaletteChange && watched == widget()) {
            fillFacts();
        }
    } else if (type == QEvent::FocusOut || type == QEvent::Hide) {
        storeTags();
        storeNotes();
    } else if (watched == m_tags && type == QEvent::KeyPress &&
               static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
        m_tags->setModified(false);
        fillFields();
    }
    return QScrollArea::eventFilter(watched, event);
}

} // namespace opscope::views
