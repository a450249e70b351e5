#include "app/window/help_dialogs.h"

#include "engine/resources/built_in.h"
#include "views/theme/text.h"
#include "views/theme/theme.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QTreeWidget>

namespace opscope {
namespace {

QString tr(const char* text) {
    return QObject::tr(text);
}

QTreeWidgetItem& addGroup(QTreeWidget& table, const QString& title) {
    auto* group = new QTreeWidgetItem(&table, {title});
    group->setFont(0, views::textFont(12, QFont::DemiBold));
    return *group;
}

void addShortcuts(QTreeWidgetItem& group, const QMenu& menu) {
    for (const QAction* action : menu.actions()) {
        if (const QMenu* inner = QMenu::menuInAction(action)) {
            addShortcuts(group, *inner);
        }
        // An entry may name a key, after a tab, that something else handles.
        QStringList keys = action->isVisible() ? action->text().split('\t').mid(1) : QStringList();
        for (const QKeySequence& sequence : action->shortcuts()) {
            keys += sequence.toString(QKeySequence::NativeText);
        }
        // The standard sets also name keys that few keyboards have.
        if (!keys.isEmpty()) {
            group.addChild(
                new QTreeWidgetItem({action->iconText().section('\t', 0, 0), keys.mid(0, 2).join(tr("  or  "))}));
        }
    }
}

} // namespace

void showShortcuts(QMainWindow& window) {
    auto* table = new QTreeWidget;
    table->setObjectName("shortcuts");
    table->setAccessibleName(tr("Keyboard shortcuts"));
    table->setColumnCount(2);
    table->setHeaderHidden(true);
    table->setRootIsDecorated(false);
    table->setItemsExpandable(false);
    for (const QAction* title : window.menuBar()->actions()) {
        addShortcuts(addGroup(*table, title->iconText()), *QMenu::menuInAction(title));
    }
    addGroup(*table, tr("Typing"))
        .addChildren({new QTreeWidgetItem({tr("Apply a field"), tr("Enter")}),
                      new QTreeWidgetItem({tr("Take a field's typing back"), tr("Esc")}),
                      new QTreeWidgetItem({tr("Apply the text tab"), tr("Ctrl+Enter")})});
    table->expandAll();
    table->header()->setSectionResizeMode(QHeaderView::Stretch);

    QDialog dialog(&window);
    dialog.setWindowTitle(tr("Keyboard shortcuts"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(table);
    column->addWidget(buttons);
    dialog.resize(560, 600);
    dialog.exec();
}

void showAbout(QMainWindow& window, const std::filesystem::path& database) {
    QMessageBox::about(
        &window, tr("About Opscope"),
        tr("<h3>Opscope %1</h3>"
           "<p>Shows whether a map, a loop or a pipeline is slow because of its work or because of its "
           "overhead, and from what size another way of running it wins.</p>"
           "<p>Sessions are stored in %2</p>"
           "<p>Free software under the GNU GPL, version 3 or later, with no warranty. "
           "It uses Qt %3 and QCustomPlot.</p>")
            .arg(views::toQt(buildInfo().version), views::toQt(database.string()).toHtmlEscaped(), qVersion()));
}

} // namespace opscope
