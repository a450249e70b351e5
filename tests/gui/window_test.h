#pragma once

#include "app/window/main_window.h"
#include "engine/edit/wires.h"
#include "engine/platform/files.h"

#include <QMessageBox>
#include <gmock/gmock.h>

#include <functional>
#include <memory>

namespace opscope {

namespace views {
class CanvasView;
struct NodeLook;
} // namespace views

/// A window on a database of its own, and a user's hands. Events enter through the window, as the system's do.
class WindowTest : public testing::Test {
protected:
    void SetUp() override;

    /// Ends the window unasked, as a crash does, and opens a new one on the same database.
    void restart(const QString& worker = programPath("opscope-cli"));
    static QString programPath(const QString& name);
    QString pathTo(const char* name) const;
    /// Gives its path.
    QString writeProgram(const char* name, std::string_view script) const;
    /// Writes the text to a file, and opens that.
    void open(const char* workloadText);

    template <class Widget>
    Widget& find(const QString& name = {}) const {
        for (Widget* widget : m_window->findChildren<Widget*>(name)) {
            if (widget->isVisible()) {
                return *widget;
            }
        }
        throw std::runtime_error("no such widget is in sight: " + name.toStdString());
    }
    MainWindow& window() const { return *m_window; }
    const Workload& workload() const { return m_window->document().workload(); }
    views::CanvasView& canvas() const;
    const views::NodeLook& look(const std::string& path) const;
    /// What the banner says, or nothing if it is hidden.
    std::string message() const;

    /// Places, in the window's coordinates.
    QPoint at(const QWidget& widget, QPoint inside) const;
    QPoint onCanvas(QPointF point) const;
    QPoint titleOf(const std::string& path) const;
    QPoint at(const Inlet& inlet) const;
    QPoint at(const Outlet& outlet) const;

    void click(QPoint point) const;
    void click(const QString& name) const;
    void clickTab(const QString& title) const;
    void clickEntry(const QString& list, const QString& text, Qt::KeyboardModifiers modifiers = {}) const;
    void doubleClick(QPoint point) const;
    void drag(QPoint from, QPoint to) const;
    static void type(const QString& text);
    static void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Double-clicks the canvas, and picks the op from the list that opens.
    void addByTyping(QPoint point, const QString& op) const;
    /// Replaces the text of an inspector field, and leaves it unfinished.
    void retype(const QString& field, const QString& text) const;
    /// Has the next dialog answered once it opens.
    static void onNextDialog(const std::function<void(QWidget&)>& answer);
    static void answerNextPrompt(QMessageBox::StandardButton answer);
    static void chooseFileInNextDialog(const QString& path);

    /// There is no window manager to hand the focus back after a popup.
    static void activate(QWidget& window);
    /// Delivers what is queued, and what that queues in turn.
    static void settle();
    static bool waitUntil(const std::function<bool()>& condition);
    bool waitForTheRun() const;

private:
    TemporaryFolder m_folder;
    std::unique_ptr<MainWindow> m_window;
};

inline Inlet port(std::string path, std::size_t index) {
    return {Inlet::Kind::NodePort, std::move(path), index};
}

inline Inlet output(std::string graphPath, std::size_t index) {
    return {Inlet::Kind::GraphOutput, std::move(graphPath), index};
}

} // namespace opscope
