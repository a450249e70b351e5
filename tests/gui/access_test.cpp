#include "tests/gui/window_test.h"

#include "app/window/dock.h"
#include "views/results/view_table.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QHeaderView>
#include <QTest>

#include <set>

namespace opscope {
namespace {

using testing::IsEmpty;

constexpr const char* kSmall = R"({"format": 1, "params": {"n": 8}, "sweep": {"n": [8, 64]}, "outputs": ["y", "all"],
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n"]}, {"id": "y", "op": "expr", "text": "tanh(x) * 2.0"},
              {"id": "s", "op": "data.range", "inputs": [4]}, {"id": "all", "op": "data.collect", "inputs": ["s"]}]})";

std::string describe(const QWidget& widget) {
    QStringList path;
    for (const QWidget* each = &widget; each != nullptr; each = each->parentWidget()) {
        path.prepend(each->objectName().isEmpty() ? each->metaObject()->className() : each->objectName());
    }
    return path.join('/').toStdString();
}

/// Walks all widgets of the window, in each state that shows others.
class Access : public WindowTest {
protected:
    std::vector<QWidget*> controlsInSight() const {
        std::vector<QWidget*> controls;
        for (QWidget* widget : window().findChildren<QWidget*>()) {
            if (widget->isVisible() && widget->isEnabled() && widget->focusPolicy() != Qt::NoFocus &&
                widget->focusProxy() == nullptr) {
                controls.push_back(widget);
            }
        }
        return controls;
    }

    void checkNames() {
        for (const QWidget* widget : controlsInSight()) {
            const auto* button = qobject_cast<const QAbstractButton*>(widget);
            if (widget->accessibleName().isEmpty() && (button == nullptr || button->text().isEmpty())) {
                m_faults.insert("no accessible name: " + describe(*widget));
            }
        }
    }

    void checkColumns() {
        for (const QHeaderView* header : window().findChildren<QHeaderView*>()) {
            for (int column = 0; header->isVisible() && column < header->count(); ++column) {
                const auto text = [&](int role) {
                    return header->model()->headerData(column, header->orientation(), role).toString().toStdString();
                };
                if (text(Qt::ToolTipRole).empty() && !text(Qt::DisplayRole).empty()) {
                    m_faults.insert("no tooltip: column " + text(Qt::DisplayRole) + " of " + describe(*header));
                }
            }
        }
    }

    void checkReach() {
        const std::vector<QWidget*> controls = controlsInSight();
        std::set<const QWidget*> reached;
        press(Qt::Key_F6);
        for (std::size_t count = 0; count <= controls.size(); ++count) {
            QTest::keyClick(window().windowHandle(), Qt::Key_Tab);
            reached.insert(QApplication::focusWidget());
        }
        for (const QWidget* widget : controls) {
            if (!reached.contains(widget)) {
                m_faults.insert("not reached by the keyboard: " + describe(*widget));
            }
        }
    }

    void check() {
        settle();
        checkNames();
        checkColumns();
        checkReach();
        if (window().size() != QSize(1366, 768)) {
            m_faults.insert("the window has been pushed past 1366 x 768");
        }
    }

    const std::set<std::string>& faults() const { return m_faults; }

private:
    std::set<std::string> m_faults;
};

TEST_F(Access, EveryControlHasANameAndIsReachedByTheKeyboard) {
    ASSERT_TRUE(waitUntil([this] { return window().place().devices().isComplete(); }));
    open(kSmall);
    check();
    for (const char* strategy : {"eager", "retrace", "vectorized"}) {
        click(strategy);
    }
    press(Qt::Key_R, Qt::ControlModifier);
    ASSERT_TRUE(waitForTheRun());
    ASSERT_EQ(message(), "");
    window().document().select({"y"});
    for (const views::ViewEntry& view : views::resultViews()) {
        clickTab(view.title);
        check();
    }
    for (const char* tab : {"Text", "Parameters", "Nodes", "Sessions"}) {
        clickTab(tab);
        check();
    }
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(Access, EveryPanelHasAKeyThatOpensIt) {
    for (const auto side : {Panels::Side::Left, Panels::Side::Right, Panels::Side::LowerRight, Panels::Side::Bottom}) {
        for (Dock* dock : window().panels().on(side)) {
            dock->close();
            const QList<QAction*> actions = window().findChildren<QAction*>();
            const auto opener = std::ranges::find_if(actions, [&](const QAction* action) {
                return action->text() == dock->windowTitle() && !action->shortcut().isEmpty();
            });
            ASSERT_NE(opener, actions.end());
            QTest::keySequence(window().windowHandle(), (*opener)->shortcut());
            EXPECT_TRUE(dock->content()->isVisible()) << describe(*dock);
        }
    }
}

TEST_F(Access, NoTwoActionsShareAKey) {
    std::set<std::string> taken;
    for (const QAction* action : window().findChildren<QAction*>()) {
        for (const QKeySequence& keys : action->shortcuts()) {
            const bool isNew =
                action->shortcutContext() != Qt::WindowShortcut || taken.insert(keys.toString().toStdString()).second;
            EXPECT_TRUE(isNew) << keys.toString().toStdString();
        }
    }
}

} // namespace
} // namespace opscope
