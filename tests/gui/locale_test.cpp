#include "tests/gui/window_test.h"

#include "engine/edit/looks.h"
#include "engine/workload/workload_file.h"

#include <QLocale>
#include <QProcess>
#include <QScopeGuard>

#include <clocale>

namespace opscope {
namespace {

using testing::HasSubstr;

constexpr const char* kGerman = "de_DE.UTF-8";
constexpr const char* kWorkload = R"json({"format": 1, "name": "Größe", "params": {"n": 4, "scale": 0.5},
    "sweep": {"n": [4, 4096], "scale": [0.5, 1.25]}, "outputs": ["y"], "nodes": [
    {"id": "table", "op": "csv", "path": "größe.csv", "label": "Maße", "pos": [10.5, 20.25]},
    {"id": "x", "op": "uniform", "shape": ["n"]},
    {"id": "y", "op": "expr", "text": "(x * 1e-3 + 2.5) * scale + sum(table)"}]})json";

/// A German user's programs, in a folder whose name is not ASCII.
class DecimalComma : public WindowTest {
protected:
    void SetUp() override {
        WindowTest::SetUp();
        ASSERT_EQ(QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", pathTo(kGerman)}), 0)
            << "this needs the package `locales`";
        std::filesystem::create_directory(inFolder(""));
        writeFileAtomically(inFolder("größe.csv"), "a,b\n1.5,0.25\n");
        writeFileAtomically(inFolder("maße.json"), kWorkload);
    }

    std::string inFolder(const char* name) const { return pathTo("Übung/").toStdString() + name; }

    /// What the program prints.
    std::string run(const char* locale, const QString& program, const QStringList& arguments) const {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("LOCPATH", pathTo(""));
        environment.insert("LC_ALL", locale);
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(pathTo("Übung"));
        process.start(programPath(program), arguments);
        EXPECT_TRUE(process.waitForFinished(-1) && process.exitCode() == 0)
            << process.readAllStandardError().toStdString();
        return process.readAllStandardOutput().toStdString();
    }
};

TEST_F(DecimalComma, ResultsAndExportsAreTheSame) {
    for (const char* strategy : {"graph", "fused"}) {
        const QStringList arguments{"eval", "maße.json", "--set", "scale=0.75", "--strategy", strategy};
        EXPECT_EQ(run(kGerman, "opscope-cli", arguments), run("C", "opscope-cli", arguments));
    }
    run(kGerman, "opscope-cli", {"run", "maße.json", "--db", "ü.db", "--strategy", "graph,fused", "--rounds", "2"});
    for (const char* view : {"canvas", "scaling", "breakdown", "placement", "timeline", "code"}) {
        for (const char* file : {"ä.csv", "ä.svg"}) {
            const auto exported = [&](const char* locale) {
                run(locale, "opscope", {"--db", "ü.db", "--session", "Größe", "--view", view, "--export", file});
                return readFile(inFolder(file));
            };
            EXPECT_TRUE(exported(kGerman) == exported("C.UTF-8")) << view << " as " << file;
        }
    }
}

TEST_F(DecimalComma, TheWindowReadsEditsAndSavesNumbersWithPoints) {
    const Workload plain = loadWorkload(inFolder("maße.json"));
    const auto restore = qScopeGuard([before = std::string(std::setlocale(LC_ALL, nullptr)), qt = QLocale()] {
        qunsetenv("LOCPATH");
        std::setlocale(LC_ALL, before.c_str());
        QLocale::setDefault(qt);
    });
    qputenv("LOCPATH", pathTo("").toUtf8());
    ASSERT_NE(std::setlocale(LC_ALL, kGerman), nullptr);
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    QLocale::setDefault(QLocale(QLocale::German));

    window().workspace().openFile(QString::fromStdString(inFolder("maße.json")));
    EXPECT_TRUE(computesTheSame(workload(), plain));
    EXPECT_EQ(workload().sweep, plain.sweep);
    EXPECT_THAT(window().document().inspection().problems, testing::IsEmpty());
    clickTab("Parameters");
    retype("param scale", "1.75");
    press(Qt::Key_S, Qt::ControlModifier);
    EXPECT_THAT(readFile(inFolder("maße.json")),
                testing::AllOf(HasSubstr(R"("scale": 1.75)"), HasSubstr("[0.5, 1.25]"), HasSubstr("[10.5, 20.25]")));
}

} // namespace
} // namespace opscope
