#include "views/library/library_panel.h"

#include "engine/workload/examples.h"
#include "views/library/node_palette.h"
#include "views/theme/colours.h"
#include "views/theme/text.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLineEdit>
#include <QListWidget>
#include <QShortcut>
#include <QTabBar>

namespace opscope::views {
namespace {

/// A list whose entries carry a number, and open by a click or by Enter.
QListWidget* choiceList(const QString& name, QObject* receiver, const std::function<void(qint64)>& open) {
    auto* list = new QListWidget;
    list->setObjectName(name);
    list->setAccessibleName(name);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list->setWordWrap(true);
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
            item.setHidden(!item.text().contains(text, Qt::CaseInsensitive));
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

} // namespace

LibraryPanel::LibraryPanel(QWidget* sessions, QWidget* parent)
    : QTabWidget(parent),
      // The highlight follows what is open, not what was clicked, as opening can be cancelled.
      m_examples(choiceList("Examples", this,
                            [this](qint64 index) {
                                emit exampleChosen(static_cast<int>(index));
                                markExample(m_markedExample);
                            })),
      m_exampleSearch(new QLineEdit) {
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
    addTab(sessions, tr("Sessions"));
    setTabToolTip(0, tr("Workloads to start from"));
    setTabToolTip(1, tr("The ops that a workload is made of"));
    setTabToolTip(2, tr("The stored runs, each with its workload"));
    tabBar()->setAccessibleName(tr("Library"));
    setUsesScrollButtons(false);
    connect(ops, &NodePalette::chosen, this, &LibraryPanel::opChosen);
}

void LibraryPanel::changeEvent(QEvent* event) {
    QTabWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        filter(*m_examples, m_exampleSearch->text());
    }
}

void LibraryPanel::markExample(int index) {
    m_markedExample = index;
    markChoice(*m_examples, index);
}

} // namespace opscope::views
