#include "views/sessions/session_list.h"

#include "views/sessions/session_list_model.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QLineEdit>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>
#include <tuple>

namespace opscope::views {
namespace {

constexpr int kLineHeight = 18;
constexpr int kPadding = 5;
constexpr int kIndent = 11;

/// Draws a word on a pill at the left of `room`, and takes its width from that.
void drawPill(QPainter& painter, QRectF& room, const QString& text, const QColor& colour) {
    constexpr double kSide = 6;
    constexpr double kGap = 4;
    const QFont font = textFont(10, QFont::Medium);
    const double width = std::min(QFontMetricsF(font).horizontalAdvance(text) + 2 * kSide + 1, room.width());
    if (width < 4 * kSide && width == room.width()) {
        return;
    }
    const QRectF pill(room.left(), room.top() + 2, width, room.height() - 3);
    painter.setPen(Qt::NoPen);
    painter.setBrush(withAlpha(colour, 0x24));
    painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2);
    drawLine(painter, pill.adjusted(kSide, 0, -kSide, 0), text, font, colour);
    room.setLeft(pill.right() + kGap);
}

bool hasPills(const SessionSummary& session) {
    return session.status != SessionStatus::Finished || session.origin == SessionOrigin::Trace || !session.tags.empty();
}

void drawPills(QPainter& painter, QRectF room, const SessionSummary& session) {
    if (session.status != SessionStatus::Finished) {
        drawPill(painter, room, toQt(statusName(session.status)), colours().warning);
    }
    if (session.origin == SessionOrigin::Trace) {
        drawPill(painter, room, QObject::tr("imported trace"), colours().muted);
    }
    for (const std::string& tag : session.tags) {
        drawPill(painter, room, toQt(tag), colours().accent);
    }
}

class SessionDelegate : public QStyledItemDelegate {
public:
    SessionDelegate(const SessionListModel& model, QObject* parent) : QStyledItemDelegate(parent), m_model(model) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override {
        return {0, 2 * kPadding + (hasPills(m_model.at(index)) ? 3 : 2) * kLineHeight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const SessionSummary& session = m_model.at(index);
        const bool isShown = m_model.shown() == session.id;
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (isShown) {
            painter->setPen(Qt::NoPen);
            painter->setBrush(colours().accent);
            painter->drawRoundedRect(option.rect.adjusted(2, 8, 5 - option.rect.width(), -8), 1.5, 1.5);
        }
        const QRectF line(option.rect.left() + kIndent, option.rect.top() + kPadding,
                          option.rect.width() - kIndent - kPadding, kLineHeight);
        const double idWidth = drawLine(*painter, line, QString::number(static_cast<qint64>(session.id)), textFont(11),
                                        colours().muted, Qt::AlignRight);
        drawLine(*painter, line.adjusted(0, 0, -idWidth - kPadding, 0), sessionTitle(session),
                 textFont(13, isShown ? QFont::DemiBold : QFont::Normal), colours().text);
        QString details = startedText(session);
        if (!session.workload.empty() && session.workload != session.name) {
            details += " · " + toQt(session.workload);
        }
        drawLine(*painter, line.translated(0, kLineHeight), details, textFont(11), colours().muted);
        drawPills(*painter, line.translated(0, 2 * kLineHeight), session);
        painter->restore();
    }

    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& /*option*/,
                          const QModelIndex& /*index*/) const override {
        auto* editor = new QLineEdit(parent);
        editor->setObjectName("session name");
        editor->setAccessibleName(tr("The session's name"));
        return editor;
    }

    void setEditorData(QWidget* editor, const QModelIndex& index) const override {
        // The list is read again whenever any program writes to the database.
        if (!static_cast<QLineEdit*>(editor)->isModified()) {
            QStyledItemDelegate::setEditorData(editor, index);
        }
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex& /*index*/) const override {
        editor->setGeometry(option.rect.left() + 1, option.rect.top(), option.rect.width() - 2,
                            editor->sizeHint().height());
    }

private:
    const SessionListModel& m_model;
};

} // namespace

SessionList::SessionList(SessionListModel& model) : m_model(model) {
    setObjectName("Sessions");
    setAccessibleName(tr("Sessions"));
    setModel(&model);
    setItemDelegate(new SessionDelegate(model, this));
    setSelectionMode(ExtendedSelection);
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    // A row's height follows its tags.
    connect(&model, &QAbstractItemModel::dataChanged, this, [this] { scheduleDelayedItemsLayout(); });
}

std::vector<SessionSummary> SessionList::selected() const {
    std::vector<SessionSummary> sessions;
    for (const QModelIndex& index : selectionModel()->selectedIndexes()) {
        sessions.push_back(m_model.at(index));
    }
    std::ranges::sort(sessions, {},
                      [](const SessionSummary& session) { return std::tie(session.started, session.id); });
    return sessions;
}

void SessionList::select(const std::vector<SessionId>& ids) {
    QItemSelection rows;
    for (const SessionId id : ids) {
        if (const QModelIndex index = m_model.indexOf(id); index.isValid()) {
            rows.select(index, index);
        }
    }
    if (!rows.isEmpty()) {
        selectionModel()->setCurrentIndex(rows.back().topLeft(), QItemSelectionModel::NoUpdate);
        scrollTo(rows.back().topLeft());
    }
    selectionModel()->select(rows, QItemSelectionModel::ClearAndSelect);
}

void SessionList::setEmptyText(const QString& text) {
    m_emptyText = text;
    viewport()->update();
}

void SessionList::paintEvent(QPaintEvent* event) {
    QListView::paintEvent(event);
    if (m_model.rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(colours().muted);
        painter.drawText(viewport()->rect().adjusted(kIndent, 2 * kLineHeight, -kIndent, 0),
                         Qt::AlignHCenter | Qt::TextWordWrap, m_emptyText);
    }
}

void SessionList::mouseReleaseEvent(QMouseEvent* event) {
    QListView::mouseReleaseEvent(event);
    const QModelIndexList rows = selectionModel()->selectedIndexes();
    if (event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier && rows.size() == 1 &&
        rows.front() == indexAt(event->pos())) {
        emit clickedPlainly(static_cast<qint64>(m_model.at(rows.front()).id));
    }
}

} // namespace opscope::views
