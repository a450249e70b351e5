#include "app/window/preferences.h"

#include "views/theme/theme.h"

#include <QFileInfo>
#include <QStandardPaths>

namespace opscope {
namespace {

constexpr const char* kRecentFiles = "recent_files";
constexpr const char* kTheme = "theme";
constexpr const char* kPython = "python";
constexpr const char* kWelcome = "welcome";
constexpr const char* kGeometry = "layout/geometry";
constexpr const char* kDocks = "layout/docks";
constexpr qsizetype kMostRecentFiles = 9;

} // namespace

Preferences::Preferences()
    : m_settings(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/opscope/window.ini",
                 QSettings::IniFormat) {}

QStringList Preferences::recentFiles() const {
    return m_settings.value(kRecentFiles).toStringList().mid(0, kMostRecentFiles);
}

void Preferences::noteRecentFile(const QString& path) {
    if (const QFileInfo file(path); file.isFile()) {
        forgetRecentFile(file.absoluteFilePath());
        m_settings.setValue(kRecentFiles, QStringList{file.absoluteFilePath()} + recentFiles());
    }
}

void Preferences::forgetRecentFile(const QString& path) {
    QStringList files = recentFiles();
    files.removeAll(path);
    m_settings.setValue(kRecentFiles, files);
}

void Preferences::clearRecentFiles() {
    m_settings.remove(kRecentFiles);
}

QString Preferences::theme() const {
    return m_settings.value(kTheme, "desktop").toString();
}

void Preferences::setTheme(const QString& name) {
    m_settings.setValue(kTheme, name);
}

QString Preferences::python() const {
    return m_settings.value(kPython).toString();
}

void Preferences::setPython(const QString& path) {
    m_settings.setValue(kPython, path);
}

std::optional<bool> Preferences::showsWelcome() const {
    return m_settings.contains(kWelcome) ? std::optional(m_settings.value(kWelcome).toBool()) : std::nullopt;
}

void Preferences::setShowsWelcome(bool shows) {
    m_settings.setValue(kWelcome, shows);
}

QByteArray Preferences::geometry() const {
    return m_settings.value(kGeometry).toByteArray();
}

QByteArray Preferences::docks() const {
    return m_settings.value(kDocks).toByteArray();
}

void Preferences::setLayout(const QByteArray& geometry, const QByteArray& docks) {
    m_settings.setValue(kGeometry, geometry);
    m_settings.setValue(kDocks, docks);
}

views::Scheme schemeNamed(const QString& theme) {
    if (theme == "light") {
        return views::Scheme::Light;
    }
    return theme == "dark" ? views::Scheme::Dark : views::desktopScheme();
}

} // namespace opscope
