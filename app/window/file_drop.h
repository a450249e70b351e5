#pragma once

#include <QObject>
#include <QStringList>

#include <functional>

class QWidget;

namespace opscope {

/// Takes the files that are dropped anywhere on a window, before the canvas or a text field can.
class FileDrop : public QObject {
public:
    using Opener = std::function<void(const QStringList& paths)>;

    /// The window owns it.
    FileDrop(QWidget& window, Opener open);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget& m_window;
    Opener m_open;
};

} // namespace opscope
