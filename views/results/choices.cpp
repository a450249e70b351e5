#include "views/results/choices.h"

#include "views/results/point_chooser.h"
#include "views/theme/text.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTabBar>

namespace opscope::views {
namespace {

QString nameOf(const QVariant& data, const QString& text) {
    return data.toString().isEmpty() ? text : data.toString();
}

QList<QAction*> actionsOf(const QWidget& control) {
    const auto* button = qobject_cast<const QPushButton*>(&control);
    return button != nullptr && button->menu() != nullptr ? button->menu()->actions() : QList<QAction*>();
}

bool holds(const QComboBox& list, const std::vector<ListEntry>& entries) {
    bool isSame = list.count() == std::ssize(entries);
    for (int index = 0; const ListEntry& entry : entries) {
        isSame = isSame && list.itemText(index) == entry.text && list.itemData(index) == entry.name;
        ++index;
    }
    return isSame;
}

} // namespace

void offer(QComboBox& list, const std::vector<ListEntry>& entries, const QString& current) {
    if (list.view()->isVisible()) {
        return;
    }
    if (!holds(list, entries)) {
        list.clear();
        for (const ListEntry& entry : entries) {
            list.addItem(entry.text, entry.name);
            list.setItemData(list.count() - 1, plainToolTip(entry.meaning), Qt::ToolTipRole);
        }
    }
    list.setCurrentIndex(list.findData(current));
}

QString chosen(const QComboBox& list) {
    return list.currentData().toString();
}

bool isChoosable(const QWidget& control) {
    const auto* button = qobject_cast<const QPushButton*>(&control);
    return control.inherits("QComboBox") || control.inherits("QLineEdit") || control.inherits("QTabBar") ||
           (button != nullptr && button->menu() != nullptr);
}

QStringList entriesOf(const QWidget& control) {
    QStringList entries;
    if (const auto* list = qobject_cast<const QComboBox*>(&control)) {
        for (int index = 0; index < list->count(); ++index) {
            entries += nameOf(list->itemData(index), list->itemText(index));
        }
    }
    if (const auto* tabs = qobject_cast<const QTabBar*>(&control)) {
        for (int index = 0; index < tabs->count(); ++index) {
            entries += tabs->tabData(index).toString();
        }
    }
    for (const QAction* action : actionsOf(control)) {
        entries += nameOf(action->data(), action->text());
    }
    entries.removeAll({});
    return entries;
}

bool pick(QWidget& control, const QString& entry) {
    if (auto* field = qobject_cast<QLineEdit*>(&control)) {
        field->setText(entry);
        return true;
    }
    if (auto* tabs = qobject_cast<QTabBar*>(&control); tabs != nullptr && entriesOf(control).contains(entry)) {
        tabs->setCurrentIndex(static_cast<int>(entriesOf(control).indexOf(entry)));
        return true;
    }
    if (auto* points = dynamic_cast<PointChooser*>(&control)) {
        points->fill();
    }
    if (auto* list = qobject_cast<QComboBox*>(&control)) {
        for (int index = 0; index < list->count(); ++index) {
            if (nameOf(list->itemData(index), list->itemText(index)) == entry || list->itemText(index) == entry) {
                list->setCurrentIndex(index);
                emit list->activated(index);
                return true;
            }
        }
    }
    for (QAction* action : actionsOf(control)) {
        if (!action->isSeparator() && nameOf(action->data(), action->text()) == entry) {
            action->trigger();
            return true;
        }
    }
    return false;
}

} // namespace opscope::views
