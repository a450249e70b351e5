#pragma once

#include "views/theme/colours.h"

#include <QSettings>

#include <optional>

namespace opscope {

/// What the window remembers between starts, in `$XDG_CONFIG_HOME/opscope/window.ini`.
/// Make one for each use, so that it sees what other windows and programs have stored.
class Preferences {
public:
    Preferences();

    /// Absolute paths, the newest first.
    QStringList recentFiles() const;
    /// Ignores what is no file, such as a pipe.
    void noteRecentFile(const QString& path);
    void forgetRecentFile(const QString& path);
    void clearRecentFiles();

    /// "light", "dark" or "desktop".
    QString theme() const;
    void setTheme(const QString& name);

    /// The interpreter that runs frameworks. Empty for that of the active environment.
    QString python() const;
    void setPython(const QString& path);

    /// Whether each start opens the welcome page. Nothing until it has been shown once.
    std::optional<bool> showsWelcome() const;
    void setShowsWelcome(bool shows);

    QByteArray geometry() const;
    QByteArray docks() const;
    void setLayout(const QByteArray& geometry, const QByteArray& docks);

private:
    QSettings m_settings;
};

/// The desktop's for any name but "light" and "dark".
views::Scheme schemeNamed(const QString& theme);

} // namespace opscope
