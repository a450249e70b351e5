#include "tests/gui/stored_sweep.h"

#include "engine/store/session_writer.h"
#include "engine/workload/params.h"
#include "engine/workload/workload_file.h"

#include <QComboBox>
#include <QProcess>

namespace opscope {
namespace {

constexpr const char* kWorkload = R"({"format": 1, "name": "Known", "params": {"n": 16, "w": 4}, "outputs": ["z"],
    "sweep": {"n": [1, 16, 256, 4096], "w": [4, 8]},
    "nodes": [{"id": "x", "op": "uniform", "shape": ["n", "w"]}, {"id": "y", "op": "expr", "text": "x * x + x"},
              {"id": "z", "op": "tanh", "inputs": ["y"]}]})";

Estimate around(double value) {
    return {value, value * 0.98, value * 1.02};
}

Point pointOf(const std::string& strategy, const Params& params) {
    const std::int64_t elements = *params[0].second.as<std::int64_t>() * *params[1].second.as<std::int64_t>();
    Point point{.strategy = strategy, .device = "cpu", .data = "resident", .params = params, .inputElements = elements};
    const bool isFused = strategy == "fused";
    if (!isFused && elements == 4096 * 8) {
        point.status = PointStatus::Skipped;
        point.reason = "over the <b>budget</b>";
        return point;
    }
    const double ns = isFused ? 1000 + (static_cast<double>(elements) / 8) : 100 + static_cast<double>(elements);
    point.timeNs = around(ns);
    point.overheadNs = around(ns / 4);
    point.overheadShare = around(0.25);
    point.setupNs = isFused ? 1e7 : 1e3;
    point.compiledKernels = isFused ? 1 : 0;
    point.peakBytes = elements * 8;
    return point;
}

/// They leave a tenth of the call unattributed.
std::vector<OpRecord> opsOf(double ns) {
    return {{"y", "mul", "kernel", "cpu", "cpu", "", 9, ns * 0.2},
            {"y", "add", "kernel", "cpu", "cpu", "", 10, ns * 0.05},
            {"z", "tanh", "kernel", "cuda:0", "cpu", "=no kernel there", 2, ns * 0.4},
            {"", "dispatch", "dispatch", "cpu", "cpu", "", 21, ns / 4, ns / 4}};
}

} // namespace

void StoredSweep::openSweep(const QString& tab) const {
    Session plan{.workload = parseWorkload(kWorkload)};
    for (const Params& params : expandSweep(plan.workload)) {
        plan.points.push_back(pointOf("graph", params));
        plan.points.push_back(pointOf("fused", params));
    }
    SessionWriter writer(pathTo("sessions.db").toStdString(), plan);
    for (std::size_t index = 0; const Point& point : plan.points) {
        if (point.timeNs) {
            const double ns = point.timeNs->value;
            const std::vector<SampleSeries> samples{{0, 71, "call", 8, {ns * 0.99, ns, ns * 9}},
                                                    {1, 72, "call", 8, {ns, ns * 1.01, ns * 0.99}}};
            writer.commit(index, point, opsOf(ns), samples);
        } else {
            writer.commit(index, point);
        }
        ++index;
    }
    writer.finish();
    window().workspace().openSession(writer.id());
    clickTab(tab);
}

PointId StoredSweep::idOf(const std::string& strategy, std::int64_t n, std::int64_t w) const {
    for (const Point& point : window().results().session()->points) {
        if (point.strategy == strategy && point.params == Params{{"n", n}, {"w", w}}) {
            return point.id;
        }
    }
    throw std::runtime_error("the sweep has no such point");
}

void StoredSweep::chooseEntry(const QString& list, const QString& entry) const {
    auto& box = find<QComboBox>(list);
    const int wanted = box.findData(entry);
    ASSERT_GE(wanted, 0) << entry.toStdString();
    for (int step = 0; step < box.count() && box.currentIndex() != wanted; ++step) {
        box.setFocus();
        press(box.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
    }
}

std::string StoredSweep::exported(const char* view, const char* file, const QStringList& choices) const {
    QStringList arguments{"--db", pathTo("sessions.db"), "--session", "1", "--view", view, "--export", pathTo(file)};
    for (const QString& choice : choices) {
        arguments << "--choose" << choice;
    }
    QProcess process;
    process.start(programPath("opscope"), arguments);
    process.waitForFinished(-1);
    return process.exitCode() == 0 ? readFile(pathTo(file).toStdString())
                                   : process.readAllStandardError().toStdString();
}

} // namespace opscope
