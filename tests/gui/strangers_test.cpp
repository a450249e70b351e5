#include "tests/gui/window_test.h"

#include "app/window/dock.h"
#include "app/window/lessons.h"
#include "tests/store/strangers_files.h"

#include <QScopeGuard>

namespace opscope {
namespace {

class Strangers : public WindowTest {
protected:
    void showEveryView() const {
        for (Dock* dock : window().panels().on(Panels::Side::Bottom)) {
            window().panels().reveal(dock);
            settle();
        }
        EXPECT_FALSE(window().runs().isRunning());
    }
};

TEST_F(Strangers, OpeningTheirFilesRunsNothingAndLeavesThemAlone) {
    ASSERT_TRUE(waitUntil([this] { return window().place().devices().isComplete(); }));
    const StrangersFiles files;
    const auto before = filesIn(files.path(""));
    const auto restorePath = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
    qputenv("PATH", files.programs().c_str());

    for (const char* name : kStrangersWorkloads) {
        window().workspace().openFile(QString::fromStdString(files.path(name)));
        EXPECT_TRUE(window().windowTitle().contains(name));
        showEveryView();
    }
    for (const char* name : {"theirs.opscope", "trace.json"}) {
        window().results().clear();
        window().workspace().openFile(QString::fromStdString(files.path(name)));
        ASSERT_TRUE(waitUntil([this] { return window().results().session() != nullptr || !message().empty(); }));
        EXPECT_EQ(message(), "");
        showEveryView();
    }
    window().lessons().openFolderAt(QString::fromStdString(files.path("")));
    EXPECT_TRUE(window().lessons().isOpen());
    showEveryView();

    EXPECT_FALSE(window().place().host());
    EXPECT_EQ(filesIn(files.path("")), before);
}

} // namespace
} // namespace opscope
