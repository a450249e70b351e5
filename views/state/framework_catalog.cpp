#include "views/state/framework_catalog.h"

#include "engine/frameworks/ways.h"
#include "views/state/worker_message.h"
#include "views/theme/text.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include <utility>

namespace opscope::views {
namespace {

void readEntry(const QJsonArray& entries, ListedFramework& framework) {
    for (const auto& value : entries) {
        if (const QJsonObject entry = value.toObject(); entry["name"].toString() == framework.name) {
            framework.version = entry["version"].toString();
            framework.obstacle = entry["obstacle"].toString();
            framework.canRun = framework.obstacle.isEmpty();
            // An obstacle quotes its own remedy, which is not always to install this framework.
            framework.remedy = framework.obstacle.count('`') < 2 ? QString() : framework.obstacle.section('`', 1, -2);
        }
    }
}

} // namespace

FrameworkCatalog::FrameworkCatalog(QString program, QString python, QObject* parent)
    : QObject(parent), m_program(std::move(program)), m_python(std::move(python)), m_frameworks(unsurveyed()),
      m_status(tr("Looking for Python…")) {
    start();
}

const std::vector<ListedFramework>& FrameworkCatalog::unsurveyed() {
    static const std::vector<ListedFramework> all = [] {
        std::vector<ListedFramework> listed;
        for (const FrameworkInfo& info : opscope::frameworks()) {
            listed.push_back({toQt(info.name), toQt(info.title)});
        }
        return listed;
    }();
    return all;
}

FrameworkCatalog::~FrameworkCatalog() {
    abandon();
}

void FrameworkCatalog::askAgain() {
    if (m_process == nullptr) {
        start();
    }
}

void FrameworkCatalog::choosePython(const QString& python) {
    abandon();
    m_python = python;
    m_frameworks = unsurveyed();
    m_status = tr("Looking for Python…");
    m_isComplete = false;
    start();
    emit pythonChosen(m_python);
    emit changed();
}

void FrameworkCatalog::chooseOwnFunction(const QString& file) {
    m_ownFunction = file;
    emit changed();
}

void FrameworkCatalog::start() {
    m_process = new QProcess(this);
    connect(m_process, &QProcess::finished, this, &FrameworkCatalog::readAnswer);
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            readAnswer();
        }
    });
    QStringList arguments{"frameworks", "--json"};
    if (!m_python.isEmpty()) {
        arguments += "--python=" + m_python;
    }
    m_process->start(m_program, arguments);
}

void FrameworkCatalog::abandon() {
    if (QProcess* process = std::exchange(m_process, nullptr)) {
        process->disconnect(this);
        process->kill();
        process->waitForFinished();
        delete process;
    }
}

void FrameworkCatalog::readAnswer() {
    QProcess* process = std::exchange(m_process, nullptr);
    process->disconnect(this);
    process->deleteLater();
    const bool hasRun = process->isReadable();
    const QJsonObject answer = QJsonDocument::fromJson(hasRun ? process->readAllStandardOutput() : "").object();
    if (!answer.contains("frameworks")) {
        const QString complaint = takeErrorText(*process).simplified();
        m_status = complaint.isEmpty() ? tr("Python could not be asked. Run `opscope-cli frameworks` to see why.")
                                       : complaint.section("--python: ", complaint.contains("--python: ") ? 1 : 0);
    } else if (answer["python"].isString()) {
        m_status = tr("Python %1 at %2").arg(answer["python_version"].toString(), answer["python"].toString());
    } else {
        m_status = tr("No Python was found. Install one, or choose it here.");
    }
    for (ListedFramework& framework : m_frameworks) {
        framework = {.name = framework.name, .title = framework.title, .canRun = false, .obstacle = m_status};
        readEntry(answer["frameworks"].toArray(), framework);
    }
    m_isComplete = true;
    emit changed();
}

} // namespace opscope::views
