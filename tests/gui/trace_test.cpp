#include "app/window/editor_tabs.h"
#include "engine/traces/trace_import.h"
#include "tests/gui/stored_sweep.h"
#include "tests/traces/made_trace.h"
#include "views/breakdown/stack_bars.h"
#include "views/timeline/timeline_plot.h"

#include <QLabel>
#include <QTreeWidget>

namespace opscope {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ImportedTrace : public StoredSweep {
protected:
    void openTrace() const {
        writeFileAtomically(pathTo("t.json").toStdString(), madeTrace());
        window().workspace().openSession(importTrace(window().results().database(), pathTo("t.json").toStdString()).id);
    }
};

TEST_F(ImportedTrace, LeavesUnsavedWorkAlone) {
    window().document().addNode("tanh");
    const Workload edited = workload();
    openTrace();
    EXPECT_EQ(window().editors().currentWidget()->objectName(), "trace");
    clickTab("Scaling");
    EXPECT_THAT(find<QLabel>("empty").text().toStdString(), HasSubstr("trace has no workload"));
    click("close trace");
    ASSERT_TRUE(waitUntil([&] { return window().editors().count() == 2; }));
    EXPECT_EQ(window().results().session(), nullptr);
    EXPECT_EQ(workload(), edited);
    EXPECT_TRUE(window().workspace().hasEdits());
}

TEST_F(ImportedTrace, SharesAKernelAndItsHostOpBetweenTheViews) {
    openTrace();
    clickTab("Timeline");
    auto& plot = find<views::TimelinePlot>();
    // Four rows of the thread lie above stream 7.
    const QPoint kernel = plot.places().span({4, 2}).center().toPoint();
    EXPECT_THAT(plot.toolTipAt(kernel).toStdString(), AllOf(HasSubstr("aten::relu: apply<4, Relu<float> >\n"),
                                                            HasSubstr("started 7 µs after"), HasSubstr(kLongKernel)));
    click(at(*plot.viewport(), kernel));
    clickTab("Placement");
    const auto& table = find<QTreeWidget>("placement");
    ASSERT_EQ(table.selectedItems().size(), 1);
    EXPECT_EQ(table.selectedItems().front()->text(1), "apply<4, Relu<float> >");
    EXPECT_THAT(table.selectedItems().front()->toolTip(1).toStdString(), HasSubstr("at::Relu&lt;float&gt;"));

    window().document().selectOp({"aten::addmm", "aten::addmm"});
    EXPECT_EQ(table.selectedItems().size(), 3);
    clickTab("Breakdown");
    const auto& kernels = find<views::StackBars>("strategies");
    EXPECT_EQ(kernels.list().stacks.at(0).label, "aten::addmm");
    EXPECT_TRUE(kernels.isMarked(0, 0));
    EXPECT_FALSE(kernels.isMarked(1, 0));
}

TEST_F(ImportedTrace, ExportsItsViewsButNoCanvas) {
    openTrace();
    EXPECT_THAT(exported("timeline", "t.svg"), HasSubstr("cuda:0 stream 9"));
    EXPECT_THAT(exported("breakdown", "t.csv"), HasSubstr("host_ops,aten::addmm,kernel,aten::addmm,gemm,25000"));
    EXPECT_THAT(exported("canvas", "t.png"), HasSubstr("no workload"));
}

} // namespace
} // namespace opscope
