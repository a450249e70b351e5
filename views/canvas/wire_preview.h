#pragma once

#include "engine/edit/wires.h"

#include <QObject>

#include <map>
#include <memory>

class QProcess;
class QTimer;

namespace opscope {
class TemporaryFolder;
}

namespace opscope::views {

class Document;
class Results;

/// Has the worker evaluate what leaves an outlet, once the pointer has rested on its wire.
class WirePreview : public QObject {
    Q_OBJECT

public:
    /// `worker` is the path of opscope-cli.
    WirePreview(const Document& document, const Results& results, QString worker, QObject* parent);
    ~WirePreview() override;

    /// Nothing ends the preview.
    void show(const std::optional<Outlet>& outlet);
    /// The name and type, with the values or the reason for none below them as soon as they are in. Empty for none.
    QString text() const;

signals:
    void changed();

private:
    void start();
    void stop();
    void finish(const QString& text);
    QString answer();

    const Document& m_document;
    const Results& m_results;
    QString m_worker;
    QTimer* m_rest;
    QTimer* m_patience;
    QProcess* m_process = nullptr;
    std::unique_ptr<TemporaryFolder> m_folder;
    std::optional<Outlet> m_outlet;
    QString m_caption;
    std::map<Outlet, QString> m_known;
};

} // namespace opscope::views
