#pragma once

#include "engine/workload/workload.h"

#include <QDateTime>
#include <QLockFile>

#include <memory>
#include <optional>

namespace opscope {

/// The unsaved state of one window.
struct Draft {
    QString title;
    /// Of the file that was being edited, if any.
    QString path;
    Workload workload;
    /// What stood in the text tab and was not applied.
    std::optional<QString> typed;
    /// Of that file, as the window last read or wrote it. Empty if unknown.
    QByteArray digest;
};

/// A draft in `$XDG_DATA_HOME/opscope/recovery`. It is locked for as long as this object lives, so a draft whose lock
/// is free has lost its window, and only one other window can claim it.
class DraftFile {
public:
    /// Throws an Error.
    static std::unique_ptr<DraftFile> create();
    /// The newest that no window holds and that can be read, or null.
    static std::unique_ptr<DraftFile> claimAbandoned();

    /// Both throw an Error.
    void write(const Draft& draft) const;
    Draft read() const;

    QDateTime lastWritten() const;
    void remove() const;

private:
    explicit DraftFile(const QString& path);

    QString m_path;
    QLockFile m_lock;
};

} // namespace opscope
