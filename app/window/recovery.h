#pragma once

#include <QObject>

#include <memory>

class QTimer;

namespace opscope {

class DraftFile;
class Workspace;

/// Keeps a draft of a window's unsaved work, and offers the drafts that other windows left behind.
class Recovery : public QObject {
    Q_OBJECT

public:
    explicit Recovery(Workspace& workspace);
    /// Leaves the draft, as a crash does.
    ~Recovery() override;

    /// Has the draft follow within a second.
    void noteChange();
    /// The window closes, with its work saved or given up.
    void retire();

    void offerNext();
    bool isOffering() const { return m_offered != nullptr; }
    /// Each answers the offer. `target` belongs to the window that is to show the draft.
    void restoreOfferedIn(Recovery& target);
    void discardOffered();
    void putOfferOff();

signals:
    /// A draft in words, or nothing once there is none to offer.
    void offered(const QString& what);
    void failed(const QString& message);

private:
    void writeDraft();
    void dropDraft();

    Workspace& m_workspace;
    QTimer* m_timer;
    std::unique_ptr<DraftFile> m_own;
    std::unique_ptr<DraftFile> m_offered;
    bool m_hasToldFailure = false;
};

} // namespace opscope
