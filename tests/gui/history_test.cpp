#include "tests/gui/window_test.h"

#include "engine/edit/carried.h"
#include "engine/edit/clipboard.h"
#include "engine/edit/edits.h"
#include "engine/edit/expand.h"
#include "engine/edit/layout.h"
#include "engine/edit/looks.h"
#include "engine/edit/paths.h"
#include "engine/edit/rehome.h"
#include "engine/edit/wrap.h"
#include "engine/workload/examples.h"
#include "engine/workload/workload_file.h"
#include "views/canvas/canvas_scene.h"

#include <QProcess>
#include <QUndoStack>

#include <random>

namespace opscope {
namespace {

/// Any edit that the canvas can make, aimed at anything. Many are refused.
class AnyEdit {
public:
    explicit AnyEdit(unsigned seed) : m_random(seed) {}

    void make(views::Document& document) {
        m_nodes.clear();
        m_graphs.clear();
        collect(document.workload().graph, "");
        const std::string graph = pick(m_graphs);
        if (m_nodes.empty()) {
            document.addNode("uniform");
            return;
        }
        const std::string node = pick(m_nodes);
        const std::vector<std::string> some =
            m_random() % 3 == 0 ? std::vector{node, pick(m_nodes)} : std::vector{node};
        const std::vector<Wire> wires = wiresOf(document.workload());
        const Wire wire = wires.empty() ? Wire{} : Wire{pick(wires).from, pick(wires).to};
        const std::vector<views::Document::Edit> edits{
            [&](Workload& it) {
                addNode(it, graph, pick<const char*>({"map", "while", "cond", "scan", "data.map"}), {});
            },
            [&](Workload& it) { removeNode(it, node); },
            [&](Workload& it) { connectWire(it, wire); },
            [&](Workload& it) { disconnectWire(it, wire.to); },
            [&](Workload& it) { renameInGraph(it, graphPathOf(node), std::string(nodeAt(it, node).id), "z"); },
            [&](Workload& it) { moveNodes(it, some, {-30, 20}); },
            [&](Workload& it) { moveToGraph(it, some, graph); },
            [&](Workload& it) { moveToGraph(it, {node}, graph, Position{5, 5}); },
            [&](Workload& it) { wrapNodes(it, some, pick<const char*>({"map", "while", "call"})); },
            [&](Workload& it) { pasteNodes(it, graph, copyNodes(it, some), std::nullopt); },
            [&](Workload& it) { expandFormula(it, node); },
            [&](Workload& it) { addCarriedValue(it, node); },
            [&](Workload& it) { removeCarriedValue(it, node, m_random() % 2); },
            [&](Workload& it) { setCollapsed(it, node, m_random() % 2 == 0); },
            [&](Workload& it) { setNote(it, m_random() % 2, {pick<const char*>({"", "a \"note\""}), {}}); },
            [&](Workload& it) { setParam(it, "k", 2.0); },
            tidyLayout};
        document.select(some);
        document.apply("Edit", pick(edits));
        document.nudge({0, static_cast<double>(m_random() % 2)});
    }

private:
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[m_random() % choices.size()];
    }

    void collect(const DrawnGraph& graph, const std::string& path) {
        m_graphs.push_back(path);
        for (const DrawnNode& node : graph.nodes) {
            m_nodes.push_back(nodePath(path, node.id));
            for (const DrawnGraph& body : node.bodies) {
                collect(body, bodyPath(nodePath(path, node.id), body.role));
            }
        }
    }

    std::mt19937 m_random;
    std::vector<std::string> m_nodes;
    std::vector<std::string> m_graphs;
};

TEST(History, AnySequenceOfEditsUndoneGivesBackTheSameFile) {
    const TemporaryFolder folder;
    const views::Results results(folder.path() / "sessions.db");
    const unsigned seeds = std::max(40, qEnvironmentVariableIntValue("OPSCOPE_EDIT_SEEDS"));
    unsigned steps = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        SCOPED_TRACE(seed);
        views::Document document;
        views::CanvasScene scene(document, results, nullptr);
        document.reset(builtInExamples()[seed % builtInExamples().size()].workload);
        const std::string first = formatWorkload(document.workload());
        AnyEdit edit(seed);
        for (int count = 0; count < 25; ++count) {
            edit.make(document);
            scene.present();
            ASSERT_EQ(parseWorkload(formatWorkload(document.workload())).graph, document.workload().graph);
        }
        const std::string last = formatWorkload(document.workload());
        document.history().setIndex(0);
        EXPECT_EQ(formatWorkload(document.workload()), first);
        document.history().setIndex(document.history().count());
        EXPECT_EQ(formatWorkload(document.workload()), last);
        steps += document.history().count();
    }
    EXPECT_GT(steps, 12 * seeds);
}

using Saving = WindowTest;

/// Set OPSCOPE_CASES to try another folder.
TEST_F(Saving, EveryCaseGivesTheSameResultAfterOpenAndSave) {
    const auto evaluate = [](const QString& file) {
        QProcess worker;
        worker.start(programPath("opscope-cli"), {"eval", file});
        worker.waitForFinished(-1);
        return std::pair(worker.exitCode(), worker.readAllStandardOutput().toStdString());
    };
    const std::string copies = pathTo("cases").toStdString();
    std::filesystem::copy(qEnvironmentVariable("OPSCOPE_CASES", "tests/cases").toStdString(), copies,
                          std::filesystem::copy_options::recursive);
    std::vector<QString> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(copies)) {
        if (entry.path().extension() == ".json") {
            files.push_back(QString::fromStdString(entry.path()));
        }
    }
    EXPECT_GT(files.size(), 20U);
    for (const QString& file : files) {
        const auto before = evaluate(file);
        window().workspace().openFile(file);
        ASSERT_EQ(message(), "");
        ASSERT_TRUE(window().workspace().save());
        EXPECT_THAT(readFile(file.toStdString()), testing::HasSubstr("\"pos\""));
        EXPECT_EQ(evaluate(file), before) << file.toStdString();
    }
}

} // namespace
} // namespace opscope
