#pragma once

#include <QObject>

#include <cstdint>
#include <functional>
#include <vector>

class QMainWindow;
class QTabBar;
class QTabWidget;

namespace opscope {

class Dock;

/// The docks of a window: where they start, where the user left them, and which one is being worked in.
class Panels : public QObject {
public:
    enum class Side : std::uint8_t { Left, Right, LowerRight, Bottom };

    /// `middle` lies in the central widget.
    Panels(QMainWindow& window, const QTabWidget& middle);

    /// `summary` says what it shows. A dock that is disabled has nothing to show, and stays closed.
    Dock& add(Dock* dock, Side side, const QString& summary);
    std::vector<Dock*> on(Side side) const;
    /// Such as "compare". Null if there is none.
    Dock* named(const QString& name) const;

    /// Sizes the window and places the docks as they were last stored, or else as reset() does.
    void restore();
    void store();
    void reset();
    /// The bottom docks are low while they have nothing to show, unless the user has given them a height of their own.
    void followResults(bool hasResults);
    /// Moves the window off the one whose layout it took, as far as the screen allows.
    void cascade();

    /// The dock that had the focus or was chosen last. Null for the middle of the window.
    Dock* current() const { return m_current; }
    /// Null stands for the middle.
    void reveal(Dock* dock);
    /// While there is a `revealer`, it does the revealing, and the layout stays as it is.
    void divert(std::function<void(const Dock*)> revealer) { m_revealer = std::move(revealer); }
    /// Moves the focus to the next panel in sight, or with -1 to the one before.
    void focusNext(int step);
    bool isMaximized() const { return !m_beforeMaximizing.isEmpty(); }
    /// Gives the current panel the whole window, or brings the others back.
    void setMaximized(bool isMaximized);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Entry {
        Dock* dock;
        Side side;
        QString summary;
    };

    void sizeBottom(int percent);
    void restorePlaces();
    void followFocus(QWidget* focus);
    void adopt(QTabBar& bar);
    const Entry* entryOfTab(const QTabBar& bar, int index) const;
    /// A stored layout holds only for the same set of docks.
    int layoutVersion() const;

    QMainWindow& m_window;
    const QTabWidget& m_middle;
    std::vector<Entry> m_entries;
    std::function<void(const Dock*)> m_revealer;
    Dock* m_current = nullptr;
    bool m_hasResults = false;
    QByteArray m_storedPlaces;
    QByteArray m_beforeMaximizing;
};

} // namespace opscope
