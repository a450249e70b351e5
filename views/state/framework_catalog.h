#pragma once

#include <QObject>
#include <QString>

#include <vector>

class QProcess;

namespace opscope::views {

struct ListedFramework {
    /// As `--framework` takes it.
    QString name;
    QString title;
    /// Empty if it is not installed.
    QString version;
    bool canRun = true;
    /// Why it cannot, and the shell command that would mend that, if there is one.
    QString obstacle;
    QString remedy;
};

/// The user's Python, the frameworks in it, and their own function. The window starts no Python, and asks opscope-cli.
class FrameworkCatalog : public QObject {
    Q_OBJECT

public:
    /// `program` is the path of opscope-cli.
    FrameworkCatalog(QString program, QString python, QObject* parent = nullptr);
    ~FrameworkCatalog() override;

    /// All of them. Until the answer is in, each is taken to run.
    const std::vector<ListedFramework>& frameworks() const { return m_frameworks; }
    /// The same for another machine, whose Python is asked only when a run starts.
    static const std::vector<ListedFramework>& unsurveyed();
    bool isComplete() const { return m_isComplete; }
    /// "Python 3.11.2 at /usr/bin/python3", or what is wrong.
    const QString& status() const { return m_status; }
    /// Something may have been installed since.
    void askAgain();

    /// Empty for that of the active environment.
    const QString& python() const { return m_python; }
    void choosePython(const QString& python);
    /// A file, or nothing. Only the user's choice may set it, since it will be run.
    const QString& ownFunction() const { return m_ownFunction; }
    void chooseOwnFunction(const QString& file);

signals:
    void changed();
    void pythonChosen(const QString& python);

private:
    void start();
    void abandon();
    void readAnswer();

    QString m_program;
    QString m_python;
    QString m_ownFunction;
    /// Null unless an answer is awaited.
    QProcess* m_process = nullptr;
    std::vector<ListedFramework> m_frameworks;
    QString m_status;
    bool m_isComplete = false;
};

} // namespace opscope::views
