#include "views/sessions/session_list_model.h"

#include "views/theme/text.h"

#include <QDateTime>
#include <QLocale>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr int kMostNoteLettersInTip = 400;

QString describe(const SessionSummary& session) {
    QStringList lines{sessionTitle(session),
                      QObject::tr("Session %1, %2")
                          .arg(QString::number(static_cast<qint64>(session.id)), toQt(statusName(session.status))),
                      QLocale().toString(localStart(session), "d MMM yyyy HH:mm:ss")};
    if (session.origin == SessionOrigin::Trace) {
        lines += QObject::tr("Imported from a trace");
    } else if (!session.workload.empty()) {
        lines += QObject::tr("Workload: %1").arg(toQt(session.workload));
    }
    for (const std::string& tag : session.tags) {
        lines += "tag:" + toQt(tag);
    }
    return (lines.join('\n') + "\n\n" + toQt(session.notes).left(kMostNoteLettersInTip)).trimmed();
}

} // namespace

QDateTime localStart(const SessionSummary& session) {
    return QDateTime::fromString(toQt(session.started), Qt::ISODate).toLocalTime();
}

QString startedText(const SessionSummary& session) {
    const QDateTime started = localStart(session);
    const QDate today = QDate::currentDate();
    if (started.date() == today) {
        return QObject::tr("Today %1").arg(started.toString("HH:mm"));
    }
    return QLocale().toString(started, started.date().year() == today.year() ? "d MMM HH:mm" : "d MMM yyyy");
}

QString sessionTitle(const SessionSummary& session) {
    return toQt(session.name.empty() ? session.workload : session.name).simplified();
}

void SessionListModel::setSessions(std::vector<SessionSummary> sessions) {
    m_all = std::move(sessions);
    updateRows();
}

void SessionListModel::setSearch(SessionSearch search) {
    m_search = std::move(search);
    updateRows();
}

void SessionListModel::setShown(std::optional<SessionId> id) {
    m_shown = id;
}

void SessionListModel::updateRows() {
    std::vector<SessionSummary> wanted;
    std::ranges::copy_if(m_all, std::back_inserter(wanted),
                         [this](const SessionSummary& session) { return m_search.matches(session); });
    // Both are in order, so one walk finds each stretch that has come or gone. Those above `row` agree.
    for (int row = 0; row < std::ssize(wanted) || row < rowCount();) {
        const auto old = m_rows.begin() + row;
        const auto next = wanted.begin() + row;
        const auto stretchEnd = [row](auto& sessions, const auto& others) {
            const SessionId stop = row < std::ssize(others) ? others[row].id : SessionId{0};
            return std::ranges::lower_bound(sessions.begin() + row, sessions.end(), stop, std::greater(),
                                            &SessionSummary::id);
        };
        if (const auto gone = stretchEnd(m_rows, wanted); gone != old) {
            beginRemoveRows({}, row, row + static_cast<int>(gone - old) - 1);
            m_rows.erase(old, gone);
            endRemoveRows();
        } else if (const auto come = stretchEnd(wanted, m_rows); come != next) {
            beginInsertRows({}, row, row + static_cast<int>(come - next) - 1);
            m_rows.insert(old, next, come);
            endInsertRows();
        } else {
            *old = *next;
            ++row;
        }
    }
    if (!m_rows.empty()) {
        emit dataChanged(index(0), index(rowCount() - 1));
    }
}

const SessionSummary& SessionListModel::at(const QModelIndex& index) const {
    return m_rows.at(static_cast<std::size_t>(index.row()));
}

QModelIndex SessionListModel::indexOf(SessionId id) const {
    const auto row = std::ranges::lower_bound(m_rows, id, std::greater(), &SessionSummary::id);
    return row != m_rows.end() && row->id == id ? index(static_cast<int>(row - m_rows.begin())) : QModelIndex();
}

int SessionListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant SessionListModel::data(const QModelIndex& index, int role) const {
    switch (role) {
    case Qt::DisplayRole:
    case Qt::EditRole:
        return sessionTitle(at(index));
    case Qt::ToolTipRole:
        return plainToolTip(describe(at(index)));
    case Qt::AccessibleDescriptionRole:
        return describe(at(index));
    default:
        return {};
    }
}

Qt::ItemFlags SessionListModel::flags(const QModelIndex& index) const {
    return QAbstractListModel::flags(index).setFlag(Qt::ItemIsEditable, index.isValid() && !at(index).isDeleted);
}

bool SessionListModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::EditRole || value == data(index, role)) {
        return false;
    }
    emit renameWanted(static_cast<qint64>(at(index).id), value.toString());
    return true;
}

} // namespace opscope::views
