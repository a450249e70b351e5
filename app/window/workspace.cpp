#include "app/window/workspace.h"

#include "app/window/draft_file.h"
#include "app/window/preferences.h"
#include "app/window/session_transfers.h"
#include "engine/analysis/trace_overview.h"
#include "engine/edit/edits.h"
#include "engine/errors.h"
#include "engine/workload/examples.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/text/workload_text.h"
#include "views/theme/text.h"

#include <QAbstractButton>
#include <QCryptographicHash>
#include <QFileDialog>
#include <QMessageBox>
#include <QUndoStack>

namespace opscope {

using views::toQt;

namespace {

QString fileFilter() {
    return QObject::tr("Workloads (*.json);;All files (*)");
}

/// Empty, for the working folder, if no file has been used yet.
QString lastFolder() {
    return Preferences().recentFiles().value(0).section('/', 0, -2);
}

/// Empty if it cannot be read.
QByteArray digestOf(const QString& path) {
    QFile file(path);
    const bool isPlain = QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly);
    return isPlain ? QCryptographicHash::hash(file.readAll(), QCryptographicHash::Sha256) : QByteArray();
}

} // namespace

Workspace::Workspace(views::Document& document, views::WorkloadText& text, views::Results& results, QWidget& window)
    : m_document(document), m_text(text), m_results(results), m_window(window) {}

QString Workspace::title() const {
    if (!m_path.isEmpty()) {
        return QFileInfo(m_path).fileName();
    }
    return m_document.workload().name.empty() ? tr("Untitled") : toQt(m_document.workload().name);
}

bool Workspace::hasEdits() const {
    return !m_document.history().isClean() || m_text.hasTyping();
}

Draft Workspace::draft() const {
    return {title(), m_path, m_document.workload(), m_text.hasTyping() ? std::optional(m_text.text()) : std::nullopt,
            m_digest};
}

void Workspace::adopt(const Workload& workload, const QString& path, int example) {
    m_path = path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
    m_digest = digestOf(m_path);
    m_results.clear();
    m_document.reset(workload);
    Preferences().noteRecentFile(m_path);
    emit opened(example);
}

void Workspace::restore(const Draft& draft) {
    adopt(draft.workload, draft.path);
    if (!draft.digest.isEmpty()) {
        m_digest = draft.digest;
    }
    m_document.history().resetClean();
    if (draft.typed) {
        m_text.type(*draft.typed);
    }
}

void Workspace::openBlank() {
    if (mayLoseEdits()) {
        adopt(blankWorkload(), {});
    }
}

void Workspace::openExample(int index) {
    if (mayLoseEdits()) {
        adopt(builtInExamples().at(static_cast<std::size_t>(index)).workload, {}, index);
    }
}

void Workspace::openSession(SessionId id) {
    try {
        const Session session = m_results.reader().load(id);
        // A trace has no workload to take the place of the open one.
        if (!isTrace(session)) {
            if (!mayLoseEdits()) {
                return;
            }
            adopt(session.workload, {});
        }
        if (m_results.show(id)) {
            emit sessionOpened();
        }
    } catch (const Error& error) {
        emit failed(tr("Cannot open the session: %1").arg(toQt(error.what())));
    }
}

void Workspace::openFile(const QString& path) {
    if (isImportable(path)) {
        emit importWanted(path);
        return;
    }
    try {
        const Workload workload = loadWorkload(path.toStdString());
        const bool hadEdits = hasEdits();
        if (mayLoseEdits()) {
            // The prompt may have saved to this very file.
            adopt(hadEdits ? loadWorkload(path.toStdString()) : workload, path);
        }
    } catch (const Error& error) {
        if (!QFileInfo::exists(path)) {
            Preferences().forgetRecentFile(path);
        }
        emit failed(tr("Cannot open the file: %1").arg(toQt(error.what())));
    }
}

void Workspace::askAndOpenFile() {
    const QString start = m_path.isEmpty() ? lastFolder() : m_path;
    const QString path = QFileDialog::getOpenFileName(&m_window, tr("Open a workload"), start, fileFilter());
    if (!path.isEmpty()) {
        openFile(path);
    }
}

bool Workspace::save() {
    return m_path.isEmpty() ? saveAs() : m_text.settle() && mayOverwrite() && saveTo(m_path);
}

bool Workspace::mayOverwrite() const {
    if (const QByteArray digest = digestOf(m_path); digest.isEmpty() || digest == m_digest) {
        return true;
    }
    QMessageBox question(QMessageBox::NoIcon, tr("Changed on disk"),
                         tr("“%1” has been changed outside this window. Overwrite those changes?").arg(title()),
                         QMessageBox::Save | QMessageBox::Cancel, &m_window);
    question.setTextFormat(Qt::PlainText);
    question.setInformativeText(tr("To keep both, cancel and use Save as."));
    question.button(QMessageBox::Save)->setText(tr("&Overwrite"));
    question.setDefaultButton(QMessageBox::Cancel);
    return question.exec() == QMessageBox::Save;
}

bool Workspace::saveAs() {
    if (!m_text.settle()) {
        return false;
    }
    QFileDialog dialog(&m_window, tr("Save the workload"), m_path.isEmpty() ? lastFolder() : m_path, fileFilter());
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("json");
    return dialog.exec() == QDialog::Accepted && saveTo(dialog.selectedFiles().front());
}

bool Workspace::saveTo(const QString& path) {
    const std::filesystem::path folder = folderOfFile(path.toStdString());
    try {
        Workload moved = m_document.workload();
        moveToFolder(moved, folder);
        saveWorkload(moved, path.toStdString());
    } catch (const Error& error) {
        emit failed(tr("Cannot save: %1").arg(toQt(error.what())));
        return false;
    }
    m_path = path;
    m_digest = digestOf(path);
    m_document.moveToFolder(folder);
    m_document.history().setClean();
    Preferences().noteRecentFile(path);
    emit saved();
    return true;
}

bool Workspace::mayLoseEdits() {
    const bool isTypingRefused = !m_document.finishTyping() || m_text.hasTyping();
    if (!isTypingRefused && !hasEdits()) {
        return true;
    }
    QMessageBox question(QMessageBox::NoIcon, tr("Unsaved edits"), tr("Save your edits to “%1”?").arg(title()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    question.setTextFormat(Qt::PlainText);
    if (isTypingRefused) {
        question.setInformativeText(tr("What you typed last has an error, which has to be mended before saving."));
    }
    question.button(QMessageBox::Discard)->setText(tr("&Discard"));
    question.setDefaultButton(QMessageBox::Save);
    const int answer = question.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace opscope
