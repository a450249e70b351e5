#include "tests/gui/stored_sweep.h"

#include <QHeaderView>
#include <QLabel>
#include <QTreeWidget>

namespace opscope {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class PlacementTab : public StoredSweep {
protected:
    void SetUp() override {
        StoredSweep::SetUp();
        openSweep("Placement");
    }

    QTreeWidget& table() const { return find<QTreeWidget>("placement"); }

    std::vector<std::string> ops(QTreeWidgetItemIterator::IteratorFlag which = QTreeWidgetItemIterator::All) const {
        std::vector<std::string> names;
        for (QTreeWidgetItemIterator row(&table(), which); *row != nullptr; ++row) {
            names.push_back((*row)->text(1).toStdString());
        }
        return names;
    }

    void clickHeading(int column) const {
        const QHeaderView& header = *table().header();
        click(at(header, {header.sectionViewportPosition(column) + (header.sectionSize(column) / 2), 8}));
    }
};

TEST_F(PlacementTab, SortsByNumbersAndKeepsTheOrderForAnotherPoint) {
    clickHeading(6);
    EXPECT_THAT(ops(), ElementsAre("dispatch", "add", "mul", "tanh"));
    clickHeading(6);
    window().results().selectPoint(idOf("fused", 1));
    EXPECT_THAT(ops(), ElementsAre("tanh", "mul", "add", "dispatch"));
    chooseEntry("sort", "plan");
    EXPECT_THAT(ops(), ElementsAre("mul", "add", "tanh", "dispatch"));
}

TEST_F(PlacementTab, FiltersByWordsAndByKind) {
    chooseEntry("kind", "kernel");
    EXPECT_THAT(ops(), ElementsAre("mul", "add", "tanh"));
    retype("filter", "CUDA there");
    EXPECT_THAT(ops(), ElementsAre("tanh"));
    EXPECT_THAT(find<QLabel>("summary").text().toStdString(), HasSubstr("1 of 4 rows, with 40%"));
    type("x");
    EXPECT_THAT(find<QLabel>("empty").text().toStdString(), HasSubstr("No op passes"));
}

TEST_F(PlacementTab, SharesTheSelectedOpBothWays) {
    chooseEntry("sort", "time");
    click(at(*table().viewport(), table().visualItemRect(table().topLevelItem(2)).center()));
    EXPECT_THAT(window().document().selection(), ElementsAre("y"));
    EXPECT_THAT(ops(QTreeWidgetItemIterator::Selected), ElementsAre("mul"));
    press(Qt::Key_Down);
    EXPECT_TRUE(window().document().isOpSelected({"y", "add"}));
    click(titleOf("z"));
    EXPECT_THAT(ops(QTreeWidgetItemIterator::Selected), ElementsAre("tanh"));
    click(titleOf("y"));
    EXPECT_THAT(ops(QTreeWidgetItemIterator::Selected), ElementsAre("mul", "add"));
}

TEST_F(PlacementTab, ExportsWhatIsChosen) {
    EXPECT_THAT(exported("placement", "a.svg", {"point=fused on cpu at n = 1, w = 8", "filter=tanh"}),
                AllOf(HasSubstr("fused on cpu at n = 1, w = 8"), HasSubstr(">tanh<"), Not(HasSubstr(">mul<"))));
    EXPECT_THAT(exported("placement", "b.csv", {"sort=time"}),
                HasSubstr("source\nz,tanh,kernel,cuda:0,cpu,'=no kernel there,2,"));
}

} // namespace
} // namespace opscope
