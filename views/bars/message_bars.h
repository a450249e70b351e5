#pragma once

#include <QFrame>
#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace opscope {
struct Session;
}

namespace opscope::views {

/// Tells of something that went wrong, without stopping the user.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    void tell(const QString& message);

signals:
    void told(const QString& message);

private:
    QLabel* m_text;
};

/// Offers the unsaved work that a crash left behind.
class RecoveryBar : public QFrame {
    Q_OBJECT

public:
    explicit RecoveryBar(QWidget* parent = nullptr);

    /// Hides the bar if `what` is empty.
    void offer(const QString& what);

signals:
    void restoreWanted();
    void discardWanted();
    void putOff();

private:
    QLabel* m_text;
};

/// How far a run has come, or how the session on show ended and what disturbed it.
class StatusBar : public QStatusBar {
public:
    explicit StatusBar(QWidget* parent = nullptr);

    void showProgress(int done, int total, const QString& text);
    /// Null for none.
    void showSession(const Session* session);

private:
    void showDisturbances(const Session& session);

    QProgressBar* m_progress;
    QLabel* m_text;
    QLabel* m_warning;
};

} // namespace opscope::views
