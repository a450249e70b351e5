#include "views/code/script_listings.h"

#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/frameworks/script.h"
#include "views/theme/text.h"

#include <QObject>

#include <algorithm>

namespace opscope::views {
namespace {

const Way& usualWay(const Program& program, const std::string& framework) {
    try {
        return *chooseScript(program, framework).way;
    } catch (const Unavailable&) {
        return *waysOf(framework, patternOf(program)).front();
    }
}

} // namespace

WrittenScript writtenScript(const Workload& workload, const QString& framework, const QString& way) {
    const auto program = lower(workload, workload.params);
    const Way* named = findWay((framework + '/' + way).toStdString());
    const Way& shown = named != nullptr ? *named : usualWay(*program, framework.toStdString());
    WrittenScript script{.way = toQt(shown.name)};
    std::vector<const Way*> ways = waysOf(framework.toStdString(), patternOf(*program));
    const std::size_t suited = ways.size();
    for (const Way& other : allWays()) {
        if (other.framework == shown.framework && std::ranges::count(ways, &other) == 0) {
            ways.push_back(&other);
        }
    }
    for (const Way* each : ways) {
        const QString name = toQt(each->name);
        script.ways.push_back({script.ways.size() < suited ? name : QObject::tr("%1 (for other workloads)").arg(name),
                               name, toQt(each->summary)});
    }
    try {
        script.listing = listingOf(shown, writeScript(*program, shown));
    } catch (const Unavailable& reason) {
        script.whyNot = QObject::tr("%1 cannot express this workload: %2\nChoose another way or framework.")
                            .arg(toQt(shown.series()), toQt(reason.what()));
    }
    return script;
}

} // namespace opscope::views
