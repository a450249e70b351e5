#pragma once

#include "views/bars/menu_chip.h"

#include <vector>

namespace opscope::views {

class FrameworkCatalog;
struct ListedFramework;

/// A chip whose menu says which Python frameworks a run measures, with the user's own function and their Python.
class FrameworkChooser : public MenuChip {
    Q_OBJECT

public:
    explicit FrameworkChooser(FrameworkCatalog& catalog);

    /// As `--framework` takes them, without those that cannot run.
    QStringList choices() const;
    /// Each is "FRAMEWORK" or "FRAMEWORK/WAY".
    void choose(const QStringList& choices);
    /// Empty for this machine.
    void setHostName(const QString& name);

signals:
    /// The chip may have another width.
    void relabelled();

private:
    struct Row {
        QAction* toggle;
        QAction* remedy;
    };

    QAction* addEntry(const QString& name, const QString& text = {}, const QString& toolTip = {});
    const std::vector<ListedFramework>& frameworks() const;
    void addFrameworks();
    void addOwnFunction();
    void addPython();
    QStringList choicesOf(const QString& framework) const;
    /// Empty if the user cancels.
    QString askForFile(const QString& title, const QString& start, const QString& filter);
    void present();
    void presentChip(const QStringList& titles);

    FrameworkCatalog& m_catalog;
    /// One that cannot run stays here, and is on again with a Python that has it.
    QStringList m_chosen;
    /// It stays in the menu while it is switched off.
    QString m_lastFunction;
    QString m_hostName;
    std::vector<Row> m_rows;
    QAction* m_function = nullptr;
    QAction* m_status = nullptr;
    QAction* m_choosePython = nullptr;
    QAction* m_activePython = nullptr;
};

} // namespace opscope::views
