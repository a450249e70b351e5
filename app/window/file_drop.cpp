#include "app/window/file_drop.h"

#include <QDropEvent>
#include <QMimeData>
#include <QTimer>
#include <QUrl>
#include <QWidget>
#include <QWindow>

namespace opscope {

FileDrop::FileDrop(QWidget& window, Opener open) : QObject(&window), m_window(window), m_open(std::move(open)) {
    window.setAcceptDrops(true);
    window.installEventFilter(this);
}

bool FileDrop::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Show && watched == &m_window) {
        m_window.windowHandle()->installEventFilter(this);
    }
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) {
        return false;
    }
    auto* drop = static_cast<QDropEvent*>(event);
    QStringList paths;
    for (const QUrl& url : drop->mimeData()->urls()) {
        if (url.isLocalFile()) {
            paths += url.toLocalFile();
        }
    }
    if (paths.isEmpty()) {
        return false;
    }
    // A file manager would delete what it is told was moved.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    if (type == QEvent::Drop) {
        // Later, because a prompt here would keep the other program waiting.
        QTimer::singleShot(0, this, [this, paths] { m_open(paths); });
    }
    return true;
}

} // namespace opscope
