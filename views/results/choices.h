#pragma once

#include <QStringList>

#include <vector>

class QComboBox;
class QWidget;

// The controls that shape a view, as `--choose` works them: lists, buttons with a menu, and text fields.

namespace opscope::views {

struct ListEntry {
    QString text;
    /// What `--choose` calls it.
    QString name;
    QString meaning;
};

/// Has the list hold these entries, with the one of that name current. It is not disturbed while it is open.
void offer(QComboBox& list, const std::vector<ListEntry>& entries, const QString& current);
/// The name of the current entry.
QString chosen(const QComboBox& list);

bool isChoosable(const QWidget& control);
QStringList entriesOf(const QWidget& control);
/// Does what a user would, given an entry's name or its text. False if there is no such entry.
bool pick(QWidget& control, const QString& entry);

} // namespace opscope::views
