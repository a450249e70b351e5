#include "views/canvas/wire_preview.h"

#include "engine/edit/preview.h"
#include "engine/edit/preview_text.h"
#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/node_looks.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/state/worker_message.h"
#include "views/theme/text.h"

#include <QProcess>
#include <QTimer>

namespace opscope::views {
namespace {

constexpr int kRestMs = 300;
constexpr int kPatienceSeconds = 10;
constexpr int kGraceMs = 2000;

bool isMeasuring(const Results& results) {
    return results.session() != nullptr && results.session()->summary.status == SessionStatus::Running;
}

} // namespace

WirePreview::WirePreview(const Document& document, const Results& results, QString worker, QObject* parent)
    : QObject(parent), m_document(document), m_results(results), m_worker(std::move(worker)), m_rest(new QTimer(this)),
      m_patience(new QTimer(this)) {
    m_rest->setSingleShot(true);
    m_rest->setInterval(kRestMs);
    m_patience->setSingleShot(true);
    m_patience->setInterval(kPatienceSeconds * 1000);
    connect(m_rest, &QTimer::timeout, this, &WirePreview::start);
    connect(m_patience, &QTimer::timeout, this,
            [this] { finish(tr("No values: they take over %1 s to work out.").arg(kPatienceSeconds)); });
    connect(&document, &Document::changed, this, [this] {
        m_known.clear();
        show(std::nullopt);
    });
}

WirePreview::~WirePreview() {
    stop();
    for (QProcess* process : findChildren<QProcess*>()) {
        process->waitForFinished(kGraceMs);
    }
}

void WirePreview::show(const std::optional<Outlet>& outlet) {
    if (outlet == m_outlet) {
        return;
    }
    stop();
    m_outlet = outlet;
    if (outlet && !m_known.contains(*outlet)) {
        m_rest->start();
    }
    emit changed();
}

QString WirePreview::text() const {
    if (!m_outlet) {
        return {};
    }
    const auto known = m_known.find(*m_outlet);
    const QString waiting =
        isMeasuring(m_results) ? "\n" + tr("No values during a run, which they would disturb.") : "";
    return outletText(m_document, *m_outlet) + (known == m_known.end() ? waiting : "\n" + known->second);
}

void WirePreview::start() {
    if (isMeasuring(m_results)) {
        return;
    }
    std::filesystem::path file;
    try {
        Preview preview = previewOf(m_document.workload(), *m_outlet);
        m_caption = toQt(preview.caption);
        m_folder = std::make_unique<TemporaryFolder>();
        file = m_folder->path() / "preview.json";
        preview.workload.folder.clear();
        saveWorkload(preview.workload, file);
    } catch (const Error& error) {
        finish(tr("No values: %1").arg(toQt(error.what())));
        return;
    }
    m_process = new QProcess(this);
    connect(m_process, &QProcess::finished, m_process, &QObject::deleteLater);
    connect(m_process, &QProcess::finished, this, [this] { finish(answer()); });
    connect(m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            m_process->deleteLater();
            finish(tr("No values: %1 cannot be started.").arg(m_worker));
        }
    });
    m_patience->start();
    m_process->start(m_worker,
                     {"eval", toQt(file.string()), "--folder", toQt(baseFolder(m_document.workload()).string()),
                      "--threads", "1", "--memory-cap", "512M", "--head", "4096"});
}

QString WirePreview::answer() {
    try {
        if (m_process->exitStatus() == QProcess::NormalExit && m_process->exitCode() == 0) {
            const QString values = toQt(previewText(m_process->readAllStandardOutput().toStdString()));
            return (m_caption.isEmpty() ? "" : m_caption + "\n") + "\n" + values;
        }
    } catch (const Error& error) {
        return tr("No values: %1").arg(toQt(error.what()));
    }
    const QString words = takeErrorText(*m_process).section('\n', -1);
    // The nodes that it names are those of the preview, so only the cause is of use.
    const QString cause = words.contains("node '") ? words.section("': ", 1) : words.section(kMessageLead, 1);
    return tr("No values: %1").arg(cause.isEmpty() ? tr("the worker ended early") : cause);
}

void WirePreview::finish(const QString& text) {
    m_known[*m_outlet] = text;
    stop();
    emit changed();
}

void WirePreview::stop() {
    m_rest->stop();
    m_patience->stop();
    if (QProcess* process = std::exchange(m_process, nullptr)) {
        process->disconnect(this);
        process->terminate();
        QTimer::singleShot(kGraceMs, process, &QProcess::kill);
    }
    m_folder.reset();
}

} // namespace opscope::views
