#include "app/window/draft_file.h"

#include "engine/errors.h"
#include "engine/platform/files.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"
#include "views/theme/text.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace opscope {
namespace {

using views::toQt;

QDir draftsFolder() {
    return {toQt((userDataFolder() / "recovery").string())};
}

bool canBeRead(const DraftFile& file) {
    try {
        file.read();
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

DraftFile::DraftFile(const QString& path) : m_path(path), m_lock(path + ".lock") {
    // A lock is stale when its process has gone, and never through age.
    m_lock.setStaleLockTime(0);
}

std::unique_ptr<DraftFile> DraftFile::create() {
    const QDir folder = draftsFolder();
    std::unique_ptr<DraftFile> file(
        new DraftFile(folder.filePath(QUuid::createUuid().toString(QUuid::WithoutBraces) + ".draft")));
    if (!folder.mkpath(".") || !file->m_lock.tryLock(0)) {
        throw RunError("cannot write in '" + folder.path().toStdString() + "'");
    }
    return file;
}

std::unique_ptr<DraftFile> DraftFile::claimAbandoned() {
    try {
        for (const QFileInfo& entry : draftsFolder().entryInfoList({"*.draft"}, QDir::Files, QDir::Time)) {
            std::unique_ptr<DraftFile> file(new DraftFile(entry.filePath()));
            if (file->m_lock.tryLock(0) && canBeRead(*file)) {
                return file;
            }
        }
    } catch (const Error&) {
        return nullptr; // With no data folder there are no drafts.
    }
    return nullptr;
}

void DraftFile::write(const Draft& draft) const {
    QJsonObject object{{"title", draft.title},
                       {"path", draft.path},
                       {"digest", QString::fromLatin1(draft.digest.toHex())},
                       // The next program may have another working folder.
                       {"folder", toQt(baseFolder(draft.workload).string())},
                       {"workload", toQt(formatWorkload(draft.workload))}};
    if (draft.typed) {
        object["typed"] = *draft.typed;
    }
    writeFileAtomically(m_path.toStdString(), QJsonDocument(object).toJson().toStdString());
}

Draft DraftFile::read() const {
    const QJsonObject object =
        QJsonDocument::fromJson(QByteArray::fromStdString(readFile(m_path.toStdString()))).object();
    Draft draft{object["title"].toString(), object["path"].toString(),
                parseWorkload(object["workload"].toString().toStdString()),
                object.contains("typed") ? std::optional(object["typed"].toString()) : std::nullopt,
                QByteArray::fromHex(object["digest"].toString().toLatin1())};
    draft.workload.folder = object["folder"].toString().toStdString();
    return draft;
}

QDateTime DraftFile::lastWritten() const {
    return QFileInfo(m_path).lastModified();
}

void DraftFile::remove() const {
    QFile::remove(m_path);
}

} // namespace opscope
