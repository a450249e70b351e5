#include "tests/gui/window_test.h"

#include "tests/gui/private_desktop.h"
#include "views/canvas/canvas_items.h"
#include "views/canvas/canvas_scene.h"
#include "views/canvas/canvas_view.h"
#include "views/theme/theme.h"

#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QListView>
#include <QTabBar>
#include <QTest>
#include <QTimer>

namespace opscope {
namespace {

/// Far more than is needed, so that a loaded machine passes too.
constexpr int kPatienceMs = 180'000;

} // namespace

void WindowTest::SetUp() {
    // No test starts with the layout, the recent files or the drafts of another.
    qputenv("XDG_CONFIG_HOME", m_folder.path().c_str());
    std::filesystem::remove_all(userDataFolder() / "recovery");
    restart();
}

void WindowTest::restart(const QString& worker) {
    m_window.reset();
    m_window = std::make_unique<MainWindow>(m_folder.path() / "sessions.db", worker);
    m_window->resize(1366, 768);
    m_window->show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(m_window.get(), kPatienceMs));
}

QString WindowTest::programPath(const QString& name) {
    return QCoreApplication::applicationDirPath() + "/" + name;
}

QString WindowTest::pathTo(const char* name) const {
    return QString::fromStdString(m_folder.path() / name);
}

QString WindowTest::writeProgram(const char* name, std::string_view script) const {
    writeFileAtomically(m_folder.path() / name, script);
    std::filesystem::permissions(m_folder.path() / name, std::filesystem::perms::owner_all);
    return pathTo(name);
}

void WindowTest::open(const char* workloadText) {
    writeFileAtomically(m_folder.path() / "opened.json", workloadText);
    m_window->workspace().openFile(pathTo("opened.json"));
    settle();
}

views::CanvasView& WindowTest::canvas() const {
    return find<views::CanvasView>();
}

const views::NodeLook& WindowTest::look(const std::string& path) const {
    const views::NodeLook* found = canvas().canvas().lookOf(path);
    if (found == nullptr) {
        throw std::runtime_error("the canvas has no node " + path);
    }
    return *found;
}

std::string WindowTest::message() const {
    const auto* label = m_window->findChild<QLabel*>("message");
    return label->isVisible() ? label->text().toStdString() : "";
}

QPoint WindowTest::at(const QWidget& widget, QPoint inside) const {
    return widget.mapTo(m_window.get(), inside);
}

QPoint WindowTest::onCanvas(QPointF point) const {
    return at(*canvas().viewport(), canvas().mapFromScene(point));
}

QPoint WindowTest::titleOf(const std::string& path) const {
    return onCanvas(look(path).box.topLeft() + QPointF(50, 16));
}

QPoint WindowTest::at(const Inlet& inlet) const {
    return onCanvas(canvas().canvas().centreOf(inlet));
}

QPoint WindowTest::at(const Outlet& outlet) const {
    return onCanvas(canvas().canvas().centreOf(outlet));
}

void WindowTest::click(QPoint point) const {
    QTest::mouseClick(m_window->windowHandle(), Qt::LeftButton, {}, point);
    settle();
}

void WindowTest::click(const QString& name) const {
    const QWidget& widget = find<QWidget>(name);
    click(at(widget, widget.rect().center()));
}

void WindowTest::clickTab(const QString& title) const {
    for (const QTabBar* bar : m_window->findChildren<QTabBar*>()) {
        for (int index = 0; index < bar->count(); ++index) {
            if (bar->tabText(index) == title) {
                click(at(*bar, bar->tabRect(index).center()));
            }
        }
    }
}

void WindowTest::clickEntry(const QString& list, const QString& text, Qt::KeyboardModifiers modifiers) const {
    auto& entries = find<QListView>(list);
    const QModelIndexList found =
        entries.model()->match(entries.model()->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchContains);
    ASSERT_FALSE(found.isEmpty()) << text.toStdString();
    entries.scrollTo(found.front());
    QTest::mouseClick(m_window->windowHandle(), Qt::LeftButton, modifiers,
                      at(*entries.viewport(), entries.visualRect(found.front()).center()));
    settle();
}

void WindowTest::doubleClick(QPoint point) const {
    QTest::mouseDClick(m_window->windowHandle(), Qt::LeftButton, {}, point);
    settle();
}

void WindowTest::drag(QPoint from, QPoint to) const {
    QWindow* handle = m_window->windowHandle();
    QTest::mousePress(handle, Qt::LeftButton, {}, from);
    QTest::mouseMove(handle, (from + to) / 2);
    QTest::mouseMove(handle, to);
    QTest::mouseRelease(handle, Qt::LeftButton, {}, to);
    settle();
}

void WindowTest::type(const QString& text) {
    QTest::keyClicks(QApplication::focusWidget(), text);
}

void WindowTest::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
    settle();
}

void WindowTest::addByTyping(QPoint point, const QString& op) const {
    doubleClick(point);
    ASSERT_NE(QApplication::activePopupWidget(), nullptr);
    type(op);
    press(Qt::Key_Return);
    activate(*m_window);
}

void WindowTest::retype(const QString& field, const QString& text) const {
    click(field);
    press(Qt::Key_A, Qt::ControlModifier);
    type(text);
}

void WindowTest::onNextDialog(const std::function<void(QWidget&)>& answer) {
    QTimer::singleShot(10, [answer] {
        QWidget* dialog = QApplication::activeModalWidget();
        if (dialog == nullptr) {
            onNextDialog(answer);
            return;
        }
        QWidget* owner = dialog->parentWidget();
        answer(*dialog);
        owner->activateWindow();
    });
}

void WindowTest::answerNextPrompt(QMessageBox::StandardButton answer) {
    onNextDialog([answer](QWidget& dialog) { qobject_cast<QMessageBox*>(&dialog)->button(answer)->click(); });
}

void WindowTest::chooseFileInNextDialog(const QString& path) {
    onNextDialog([path](QWidget& dialog) {
        auto* name = dialog.findChild<QWidget*>("fileNameEdit");
        dialog.findChild<QListView*>("listView")->clearSelection(); // It would count for more than the name.
        name->setProperty("text", path);
        QTest::keyClick(name, Qt::Key_Return);
    });
}

void WindowTest::activate(QWidget& window) {
    window.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window, kPatienceMs));
    settle();
}

// QTest::qWait goes by the clock, so a busy machine would get fewer turns of the event loop than an idle one.
void WindowTest::settle() {
    constexpr int kTurns = 8;
    for (int turn = 0; turn < kTurns; ++turn) {
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

bool WindowTest::waitUntil(const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, kPatienceMs);
}

bool WindowTest::waitForTheRun() const {
    const bool hasEnded = waitUntil([this] { return !m_window->runs().isRunning(); });
    settle();
    return hasEnded;
}

} // namespace opscope

int main(int argc, char** argv) {
    const opscope::PrivateDesktop desktop;
    testing::InitGoogleMock(&argc, argv);
    QApplication application(argc, argv);
    opscope::views::applyTheme();
    return RUN_ALL_TESTS();
}
