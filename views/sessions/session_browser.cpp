#include "views/sessions/session_browser.h"

#include "views/sessions/session_form.h"
#include "views/sessions/session_list.h"
#include "views/sessions/session_list_model.h"
#include "views/state/results.h"
#include "views/state/stored_sessions.h"
#include "views/theme/text.h"
#include "views/theme/widgets.h"

#include <QAccessible>
#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>

#include <algorithm>

namespace opscope::views {
namespace {

/// In sight only while the action is enabled.
QPushButton* buttonFor(QAction& action) {
    QPushButton* button = quietButton("session " + action.objectName(), action.iconText(), action.toolTip());
    const auto follow = [button, &action] { button->setHidden(!action.isEnabled()); };
    QObject::connect(button, &QPushButton::clicked, &action, &QAction::trigger);
    QObject::connect(&action, &QAction::changed, button, follow);
    button->hide();
    return button;
}

} // namespace

SessionBrowser::SessionBrowser(StoredSessions& store, const Results& results)
    : m_store(store), m_results(results), m_model(new SessionListModel(this)), m_search(new QLineEdit),
      m_list(new SessionList(*m_model)), m_lower(new QWidget), m_buttons(new QHBoxLayout),
      m_form(new SessionForm(store)) {
    m_search->setObjectName("search Sessions");
    m_search->setAccessibleName(tr("Search the sessions"));
    m_search->setToolTip(plainToolTip(tr("Finds words in names, workloads, notes and tags.\n"
                                         "Also: tag:nightly, status:interrupted, id:12, \"several words\"")));
    m_search->setClearButtonEnabled(true);
    m_search->installEventFilter(this);
    m_list->installEventFilter(this);

    auto* lower = new QVBoxLayout(m_lower);
    lower->setContentsMargins(0, 3, 0, 0);
    lower->setSpacing(3);
    m_buttons->setSpacing(0);
    lower->addLayout(m_buttons);
    lower->addWidget(m_form, 1);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(m_list);
    splitter->addWidget(m_lower);
    splitter->setSizes({600, 400});
    m_lower->hide();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 6, 8, 2);
    column->setSpacing(4);
    column->addWidget(m_search);
    column->addWidget(splitter, 1);
    column->addWidget(makeNotice());
    column->addLayout(makeFooter());
    setFocusProxy(m_list);

    // Queued, as a change may come from a field or a row that the new list would pull from under it.
    connect(&store, &StoredSessions::changed, this, &SessionBrowser::readSessions, Qt::QueuedConnection);
    connect(&results, &Results::sessionChanged, this, &SessionBrowser::followShown);
    connect(m_search, &QLineEdit::textChanged, this, &SessionBrowser::followSearch);
    connect(m_model, &SessionListModel::renameWanted, this,
            [this](qint64 id, const QString& name) { m_store.rename(SessionId{id}, name); });
    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this, &SessionBrowser::followSelection);
    connect(m_list, &SessionList::clickedPlainly, this, [this](qint64 id) {
        if (!showsDeleted() && SessionId{id} != m_model->shown()) {
            emit openWanted(id);
        }
    });
}

QWidget* SessionBrowser::makeNotice() {
    m_notice = new QFrame;
    m_notice->setObjectName("notice");
    m_noticeText = plainLabel({}, "fact");
    m_noticeText->setObjectName("session notice");
    m_noticeText->setWordWrap(true);
    m_noticeText->setMinimumWidth(1);
    m_undo = quietButton("undo delete", tr("Undo"), tr("Bring it back (Ctrl+Z in the list)"));
    QPushButton* dismiss = quietButton("dismiss notice", "×", tr("Hide this notice"));
    dismiss->setAccessibleName(tr("Hide the notice"));
    dismiss->setProperty("role", "closer");
    auto* row = new QHBoxLayout(m_notice);
    row->setContentsMargins(8, 4, 4, 4);
    row->setSpacing(0);
    row->addWidget(m_noticeText, 1);
    row->addWidget(m_undo);
    row->addWidget(dismiss);
    connect(m_undo, &QPushButton::clicked, this, &SessionBrowser::undoWanted);
    connect(dismiss, &QPushButton::clicked, m_notice, &QWidget::hide);
    m_notice->hide();
    return m_notice;
}

QLayout* SessionBrowser::makeFooter() {
    QPushButton* importer =
        quietButton("import session", tr("Import…"), tr("Add a session file, or a trace of the PyTorch profiler"));
    m_deleted = quietButton("deleted sessions", {}, tr("Deleted sessions can be restored until you erase them"));
    m_deleted->setCheckable(true);
    auto* row = new QHBoxLayout;
    row->addWidget(importer);
    row->addStretch();
    row->addWidget(m_deleted);
    connect(importer, &QPushButton::clicked, this, &SessionBrowser::importWanted);
    connect(m_deleted, &QPushButton::toggled, this, [this] {
        m_search->clear();
        readSessions();
    });
    return row;
}

void SessionBrowser::offer(const QList<QAction*>& inMenu, const QList<QAction*>& asButtons) {
    m_list->addActions(inMenu);
    for (QAction* action : asButtons) {
        m_buttons->addWidget(buttonFor(*action));
    }
    QPushButton* more = quietButton("session more", tr("More…"), tr("Everything that can be done with the selection"));
    m_buttons->addStretch();
    m_buttons->addWidget(more);
    connect(more, &QPushButton::clicked, this, [this, more] {
        QMenu::exec(m_list->actions(), more->mapToGlobal(more->rect().bottomLeft()), nullptr, this);
    });
}

std::vector<SessionSummary> SessionBrowser::selected() const {
    return m_list->selected();
}

void SessionBrowser::select(const std::vector<SessionId>& ids) {
    showDeleted(false);
    readSessions();
    if (!std::ranges::all_of(ids, [this](SessionId id) { return m_model->indexOf(id).isValid(); })) {
        m_search->clear();
    }
    m_list->select(ids);
}

bool SessionBrowser::showsDeleted() const {
    return m_deleted->isChecked();
}

void SessionBrowser::showDeleted(bool isOn) {
    m_deleted->setChecked(isOn);
}

void SessionBrowser::editSearch() {
    m_search->setFocus();
    m_search->selectAll();
}

void SessionBrowser::editName() {
    if (const std::vector<SessionSummary> sessions = selected(); sessions.size() == 1) {
        m_list->select({sessions.front().id});
        m_list->setFocus();
        m_list->edit(m_list->currentIndex());
    }
}

void SessionBrowser::editTags() {
    m_form->editTags();
}

void SessionBrowser::editNotes() {
    m_form->editNotes();
}

void SessionBrowser::notify(const QString& text, bool offersUndo) {
    m_noticeText->setText(text);
    m_undo->setVisible(offersUndo);
    m_notice->setVisible(!text.isEmpty());
    QAccessibleEvent alert(m_noticeText, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

void SessionBrowser::showEvent(QShowEvent* /*event*/) {
    readSessions();
}

void SessionBrowser::readSessions() {
    if (!isVisible()) {
        return;
    }
    std::vector<SessionSummary> deleted = m_store.list(Shelf::Deleted);
    m_deleted->setText(showsDeleted() ? tr("Back to sessions") : tr("Deleted (%1)").arg(deleted.size()));
    m_deleted->setVisible(showsDeleted() || !deleted.empty());
    if (!m_undo->isHidden() && !m_store.canUndoRemove()) {
        m_notice->hide();
    }
    {
        const QScopedValueRollback updating(m_isUpdating, true);
        m_model->setSessions(showsDeleted() ? std::move(deleted) : m_store.list(Shelf::Kept));
    }
    const auto count = static_cast<qint64>(m_model->all().size());
    const QString wording = showsDeleted() ? tr("Search %L1 deleted") : tr("Search %L1 sessions");
    m_search->setPlaceholderText(count > 1 ? wording.arg(count) : tr("Search"));
    // It does not wait for a selection, or it would slide under the second click of a double-click.
    m_lower->setVisible(count > 0);
    if (count > 0) {
        m_list->setEmptyText(tr("No session matches."));
    } else {
        m_list->setEmptyText(showsDeleted() ? tr("There are no deleted sessions.")
                                            : tr("No sessions yet. Each press of Run stores one."));
    }
    followShown();
    followSelection();
}

void SessionBrowser::followSearch() {
    {
        const QScopedValueRollback updating(m_isUpdating, true);
        m_model->setSearch(SessionSearch(m_search->text().toStdString()));
    }
    followSelection();
}

void SessionBrowser::followShown() {
    const Session* session = m_results.session();
    const std::optional<SessionId> id = session != nullptr ? std::optional(session->summary.id) : std::nullopt;
    // One that is not listed yet is followed once the list has been read.
    if (id == m_model->shown() || !isVisible() ||
        (id && std::ranges::count(m_model->all(), *id, &SessionSummary::id) == 0)) {
        return;
    }
    m_model->setShown(id);
    m_list->viewport()->update();
    if (id) {
        m_list->select({*id});
    }
}

void SessionBrowser::followSelection() {
    if (m_isUpdating) {
        return;
    }
    std::vector<SessionSummary> sessions = selected();
    m_lower->setEnabled(!sessions.empty());
    m_form->present(std::move(sessions));
    emit selectionChanged();
}

bool SessionBrowser::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride) {
        return false;
    }
    const auto* key = static_cast<QKeyEvent*>(event);
    const bool isPress = event->type() == QEvent::KeyPress;
    if (watched == m_list && key->matches(QKeySequence::Undo) && m_store.canUndoRemove()) {
        // Elsewhere the key undoes an edit of the workload.
        event->accept();
        if (isPress) {
            emit undoWanted();
        }
        return true;
    }
    if (watched == m_search && isPress && key->key() == Qt::Key_Escape) {
        m_search->clear();
    } else if (watched == m_search && isPress && m_model->rowCount() > 0 &&
               (key->key() == Qt::Key_Down || key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter)) {
        m_list->select({m_model->at(m_model->index(0)).id});
        m_list->setFocus();
        return true;
    }
    return false;
}

} // namespace opscope::views
