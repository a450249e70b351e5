#include "views/library/library_panel.h"

#include "engine/errors.h"
#include "engine/workload/examples.h"
#include "views/library/node_palette.h"
#include "views/state/results.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QDateTime>
#include <QEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QLocale>
#include <QPainter>
#include <QScrollBar>
#include <QShortcut>
#include <QStyledItemDelegate>
#include <QTabBar>

namespace opscope::views {
namespace {

constexpr int kDetailsRole = Qt::UserRole + 1;

/// Writes an entry's details under its title, in smaller type.
class DetailsDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return index.data(kDetailsRole).isValid() ? QSize(0, 46) : QStyledItemDelegate::sizeHint(option, index);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (!index.data(kDetailsRole).isValid()) {
            QStyledItemDelegate::paint(painter, option, index);
            return;
        }
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
        const QRectF line(option.rect.left() + 11, option.rect.top() + 5, option.rect.width() - 16, 18);
        painter->save();
        drawLine(*painter, line, index.data().toString(), option.font, colours().text);
        drawLine(*painter, line.translated(0, 18), index.data(kDetailsRole).toString(), textFont(11), colours().muted);
        painter->restore();
    }
};

/// A list whose entries carry a number, and open by a click or by Enter.
QListWidget* choiceList(const QString& name, QObject* receiver, const std::function<void(qint64)>& open) {
    auto* list = new QListWidget;
    list->setObjectName(name);
    list->setAccessibleName(name);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list->setWordWrap(true);
    list->setItemDelegate(new DetailsDelegate(list));
    const auto openCurrent = [list, open] {
        const QListWidgetItem* item = list->currentItem();
        if (item != nullptr && item->data(Qt::UserRole).isValid()) {
            open(item->data(Qt::UserRole).toLongLong());
        }
    };
    QObject::connect(list, &QListWidget::itemClicked, receiver, openCurrent);
    QObject::connect(new QShortcut(Qt::Key_Return, list, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated,
                     receiver, openCurrent);
    return list;
}

/// Hides the entries that lack the text, and the headings that are left with none.
void filter(QListWidget& list, const QString& text) {
    bool isGroupEmpty = true;
    for (int row = list.count(); row-- > 0;) {
        QListWidgetItem& item = *list.item(row);
        if (item.data(Qt::UserRole).isValid()) {
            item.setHidden(!(item.text() + item.data(kDetailsRole).toString()).contains(text, Qt::CaseInsensitive));
            isGroupEmpty = isGroupEmpty && item.isHidden();
        } else {
            item.setHidden(std::exchange(isGroupEmpty, true) && !text.isEmpty());
            item.setForeground(colours().muted);
        }
    }
}

QWidget* searchable(QListWidget* list, QLineEdit* search) {
    search->setObjectName("search " + list->objectName());
    search->setAccessibleName(QObject::tr("Search the %1").arg(list->objectName().toLower()));
    search->setPlaceholderText(QObject::tr("Search"));
    search->setClearButtonEnabled(true);
    QObject::connect(search, &QLineEdit::textChanged, list, [list](const QString& text) { filter(*list, text); });
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(8, 6, 8, 0);
    column->setSpacing(0);
    column->addWidget(search);
    column->addWidget(list);
    return page;
}

void addChoice(QListWidget& list, const QString& text, const QString& toolTip, qint64 number) {
    auto* item = new QListWidgetItem(text);
    item->setToolTip(plainToolTip(toolTip));
    item->setData(Qt::UserRole, number);
    list.addItem(item);
}

void markChoice(QListWidget& list, qint64 number) {
    list.setCurrentRow(-1);
    for (int row = 0; row < list.count(); ++row) {
        if (list.item(row)->data(Qt::UserRole) == QVariant(number)) {
            list.setCurrentRow(row);
        }
    }
}

void listSessions(QListWidget& list, const std::vector<SessionSummary>& sessions) {
    QDate day;
    for (const SessionSummary& session : sessions) {
        const QDateTime started = QDateTime::fromString(toQt(session.started), Qt::ISODate).toLocalTime();
        if (std::exchange(day, started.date()) != started.date()) {
            addHeading(list,
                       day == QDate::currentDate() ? QObject::tr("Today") : QLocale().toString(day, "d MMM yyyy"));
        }
        const auto id = static_cast<qint64>(session.id);
        QString details = QObject::tr("session %1 · %2").arg(id).arg(started.toString("HH:mm"));
        if (session.status != SessionStatus::Finished) {
            details += " · " + toQt(statusName(session.status));
        }
        const QString title = toQt(session.name.empty() ? session.workload : session.name).simplified();
        addChoice(list, title, toQt(session.workload), id);
        list.item(list.count() - 1)->setData(kDetailsRole, details);
    }
}

} // namespace

LibraryPanel::LibraryPanel(const Results& results, QWidget* parent)
    : QTabWidget(parent), m_results(results),
      // The highlight follows what is open, not what was clicked, as opening can be cancelled.
      m_examples(choiceList("Examples", this,
                            [this](qint64 index) {
                                emit exampleChosen(static_cast<int>(index));
                                markExample(m_markedExample);
                            })),
      m_sessions(choiceList("Sessions", this,
                            [this](qint64 id) {
                                emit sessionChosen(id);
                                refreshSessions();
                            })),
      m_exampleSearch(new QLineEdit), m_sessionSearch(new QLineEdit) {
    std::string_view group;
    qint64 index = 0;
    for (const Example& example : builtInExamples()) {
        if (std::exchange(group, example.group) != example.group) {
            addHeading(*m_examples, toQt(group));
        }
        addChoice(*m_examples, toQt(example.workload.name), toQt(example.workload.notes), index++);
    }
    auto* ops = new NodePalette;
    addTab(searchable(m_examples, m_exampleSearch), tr("Examples"));
    addTab(ops, tr("Nodes"));
    addTab(searchable(m_sessions, m_sessionSearch), tr("Sessions"));
    setTabToolTip(0, tr("Workloads to start from"));
    setTabToolTip(1, tr("The ops that a workload is made of"));
    setTabToolTip(2, tr("The stored runs, each with its workload"));
    tabBar()->setAccessibleName(tr("Library"));
    setUsesScrollButtons(false);
    connect(ops, &NodePalette::chosen, this, &LibraryPanel::opChosen);
    connect(this, &QTabWidget::currentChanged, this, &LibraryPanel::refreshSessions);
}

void LibraryPanel::changeEvent(QEvent* event) {
    QTabWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        filter(*m_examples, m_exampleSearch->text());
        filter(*m_sessions, m_sessionSearch->text());
    }
}

void LibraryPanel::markExample(int index) {
    m_markedExample = index;
    markChoice(*m_examples, index);
}

void LibraryPanel::refreshSessions() {
    if (currentWidget() != m_sessions->parentWidget()) {
        return;
    }
    const int scrolled = m_sessions->verticalScrollBar()->value();
    m_sessions->clear();
    QString note = tr("No sessions yet. Each press of Run stores one.");
    try {
        listSessions(*m_sessions, m_results.reader().sessions());
    } catch (const Error& error) {
        note = toQt(error.what());
    }
    if (m_sessions->count() == 0) {
        m_sessions->addItem(note);
        m_sessions->item(0)->setFlags(Qt::NoItemFlags);
    }
    filter(*m_sessions, m_sessionSearch->text());
    m_sessions->doItemsLayout();
    m_sessions->verticalScrollBar()->setValue(scrolled);
    if (const Session* shown = m_results.session()) {
        markChoice(*m_sessions, static_cast<qint64>(shown->summary.id));
    }
}

} // namespace opscope::views
