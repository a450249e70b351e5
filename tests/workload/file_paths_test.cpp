#include "engine/platform/files.h"
#include "engine/workload/examples.h"
#include "engine/workload/file_paths.h"
#include "engine/workload/workload_file.h"

#include <gmock/gmock.h>

namespace opscope {
namespace {

namespace fs = std::filesystem;

Workload reading(const std::string& folder, const std::string& text, const char* key = "path") {
    const DrawnNode reader{.id = "s", .op = "data.csv", .attributes = {{key, text}}};
    const DrawnNode call{.id = "c", .op = "call", .bodies = {{.role = "body", .nodes = {reader}}}};
    return {.graph = {.nodes = {call}}, .folder = folder};
}

std::string pathIn(const Workload& workload) {
    return std::get<std::string>(workload.graph.nodes.at(0).bodies.at(0).nodes.at(0).attributes.at(0).second);
}

std::string moved(Workload workload, const char* folder) {
    moveToFolder(workload, folder);
    return pathIn(workload);
}

TEST(MoveToFolder, KeepsANearPathRelative) {
    const Workload workload = reading("/home/ann/study", "data/a.csv");
    EXPECT_EQ(moved(workload, "/home/ann/study/data"), "a.csv");
    EXPECT_EQ(moved(workload, "/home/ann/study/runs"), "../data/a.csv");
    EXPECT_EQ(moved(workload, "/home/ann"), "study/data/a.csv");
    EXPECT_EQ(moved(reading("/home/ann/study", "../a.csv"), "/home/ann"), "a.csv");
    EXPECT_EQ(moved(reading("/home/ann/study", "./a.csv"), "/home/ann/study"), "./a.csv");
}

TEST(MoveToFolder, MakesAFarOrHiddenPathAbsolute) {
    const Workload workload = reading("/home/ann/study", "a.csv");
    EXPECT_EQ(moved(workload, "/srv"), "/home/ann/study/a.csv");
    EXPECT_EQ(moved(workload, "/home/ann/a/b/c"), "/home/ann/study/a.csv");
    EXPECT_EQ(moved(reading("/home/ann/.local", "a.csv"), "/home/ann"), "/home/ann/.local/a.csv");
    EXPECT_EQ(moved(reading("/home/ann", "link/../a.csv"), "/home"), "/home/ann/link/../a.csv");
}

TEST(MoveToFolder, LeavesAnAbsolutePathUnlessItsFileIsInTheFolder) {
    const Workload workload = reading("", "/home/ann/data/a.csv");
    EXPECT_EQ(moved(workload, "/home/ann/runs"), "/home/ann/data/a.csv");
    EXPECT_EQ(moved(workload, "/home/ann"), "data/a.csv");
}

TEST(MoveToFolder, KeepsAFoldersNameFromActingAsAPattern) {
    const Workload workload = reading("/home/ann/run[1]", "*.csv", "pattern");
    EXPECT_EQ(moved(workload, "/home/ann"), "run[[]1]/*.csv");
    EXPECT_EQ(moved(workload, "/home/ann/run[1]/out"), "../*.csv");
    EXPECT_EQ(patternForFilesLike(workload, "/home/ann/run[1]/a?/b.tsv"), "a[?]/*.tsv");
}

TEST(SaveWorkload, KeepsPathsPointingAtTheSameFiles) {
    const TemporaryFolder temporary;
    const fs::path folder = fs::canonical(temporary.path());
    fs::create_directory(folder / "runs");
    saveWorkload(reading(folder, "a.csv"), folder / "runs/w.json");
    const Workload loaded = loadWorkload(folder / "runs/w.json");
    EXPECT_EQ(loaded.folder, folder / "runs");
    EXPECT_EQ(pathIn(loaded), "../a.csv");
}

TEST(ExampleData, IsUnpackedWholeAndMendedWhenDamaged) {
    const TemporaryFolder parent;
    const fs::path folder = unpackExampleData(parent.path());
    writeFileAtomically(folder / "data/weather.csv", "day\n");
    fs::remove(folder / "data/shard-0.tfrecord");
    ASSERT_EQ(unpackExampleData(parent.path()), folder);
    int count = 0;
    for (const auto& entry : fs::directory_iterator("resources/examples/data")) {
        EXPECT_TRUE(readFile(folder / "data" / entry.path().filename()) == readFile(entry.path())) << entry.path();
        ++count;
    }
    EXPECT_GE(count, 5);
}

} // namespace
} // namespace opscope
