#include "app/cli/session_commands.h"

#include "app/cli/argument_values.h"
#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_output.h"
#include "app/cli/session_json.h"
#include "app/cli/session_tables.h"

namespace opscope::cli {

void printSession(const Arguments& arguments, const SessionReader& reader, const Session& session) {
    if (arguments.printsJson) {
        printJsonLine(sessionAsJson(session, reader, arguments.printsOps, session.points));
    } else {
        printText(sessionAsTables(session, reader, arguments.printsOps) +
                  pipelineTables(session, reader, arguments.pipeline));
    }
}

int showSession(const Arguments& arguments) {
    const SessionReader reader(databaseFrom(arguments));
    printSession(arguments, reader, reader.load(reader.find(arguments.session)));
    return kExitDone;
}

} // namespace opscope::cli
