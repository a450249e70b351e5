#include "tests/gui/window_test.h"

#include "app/window/live_meter.h"

#include <QLabel>
#include <QProcess>
#include <QSlider>

namespace opscope {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kRows = R"({"format": 1, "params": {"n": 4}, "sweep": {"n": [4, 64]}, "outputs": ["y"],
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n"]}, {"id": "y", "op": "expr", "text": "x[3] * 2.0"}]})";

class Parameters : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        open(kRows);
        clickTab("Parameters");
    }

    std::string shown(const char* name) const { return find<QLabel>(name).text().toStdString(); }
    bool hasFigure() const { return shown("live time").find_first_of("0123456789") == 0; }
};

TEST_F(Parameters, ValuesAndSweepsAreEditedAndUndone) {
    const Workload before = workload();
    retype("param n", "8");
    retype("new param", "width = 2");
    press(Qt::Key_Return);
    retype("sweep width", "1..16 x4");
    press(Qt::Key_Return);
    EXPECT_EQ(toJson(workload().params), R"({"n": 8, "width": 2})");
    EXPECT_EQ(toJson(workload().sweep.back().values), "[1, 4, 16]");
    for (int step = 0; step < 3; ++step) {
        press(Qt::Key_Z, Qt::ControlModifier);
    }
    EXPECT_EQ(workload(), before);
}

TEST_F(Parameters, ASliderMeasuresWithoutAnEditOrASession) {
    const auto& slider = find<QSlider>("slider n");
    drag(at(slider, {7, slider.height() / 2}), at(slider, {slider.width() + 20, slider.height() / 2}));
    EXPECT_EQ(shown("live time"), "measuring…");
    ASSERT_TRUE(waitUntil([this] { return hasFigure(); }));
    EXPECT_THAT(window().results().reader().sessions(), IsEmpty());
    EXPECT_FALSE(window().isWindowModified());

    click("keep values");
    EXPECT_EQ(toJson(workload().params), R"({"n": 64})");
    EXPECT_TRUE(hasFigure()) << "it is of these very values";
    press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_FALSE(hasFigure());
}

TEST_F(Parameters, AValueThatFailsSaysWhy) {
    retype("sweep n", "1, 4");
    press(Qt::Key_Return);
    find<QSlider>("slider n").setFocus();
    press(Qt::Key_Home);
    ASSERT_TRUE(waitUntil([this] { return shown("live time") != "measuring…"; }));
    EXPECT_THAT(shown("live failure"), HasSubstr("node 'y'"));
}

TEST_F(Parameters, OnlyTheLastOfManyRequestsIsMeasuredAndHeard) {
    LiveMeter meter(programPath("opscope-cli"), window().place());
    int starts = 0;
    std::vector<std::int64_t> heard;
    QObject::connect(meter.findChild<QProcess*>(), &QProcess::started, [&] { ++starts; });
    QObject::connect(&meter, &LiveMeter::measured, [&](const Point& point) { heard.push_back(point.inputElements); });
    const auto ask = [&](std::int64_t n) {
        meter.measure({.params = {{"n", n}}, .graph = workload().graph}, "graph", "cpu");
    };
    for (std::int64_t n = 4; n <= 20; ++n) {
        ask(n);
    }
    ASSERT_TRUE(waitUntil([&] { return !heard.empty(); }));
    EXPECT_EQ(starts, 1);
    EXPECT_THAT(std::exchange(heard, {}), Each(20));

    ask(32);
    ASSERT_TRUE(waitUntil([&] { return starts == 2; }));
    ask(64);
    heard.clear();
    ASSERT_TRUE(waitUntil([&] { return !heard.empty(); }));
    EXPECT_THAT(heard, Each(64));
}

} // namespace
} // namespace opscope
