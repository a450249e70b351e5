#include "app/cli/command_builder.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace opscope::cli {

CommandBuilder CommandBuilder::command(const std::string& name, const std::string& help,
                                       int (*run)(const Arguments&)) const {
    CLI::App* command = m_app->add_subcommand(name, help)->group("Commands");
    command->callback([arguments = m_arguments, run] { arguments->command = run; });
    return {*command, *m_arguments};
}

CommandBuilder& CommandBuilder::operand(const std::string& name, std::string Arguments::* field,
                                        const std::string& help) {
    m_app->add_option(name, m_arguments->*field, help)->required()->option_text(" ");
    return *this;
}

CommandBuilder& CommandBuilder::operands(const std::string& name, int least,
                                         std::vector<std::string> Arguments::* field, const std::string& help) {
    m_app->add_option(name, m_arguments->*field, help)
        ->required(least > 0)
        ->expected(std::max(least, 1), -1)
        ->option_text(" ");
    return *this;
}

CommandBuilder& CommandBuilder::value(const std::string& flag, const std::string& form,
                                      std::optional<std::string> Arguments::* field, const std::string& help) {
    const auto store = [arguments = m_arguments, field](const std::string& text) { arguments->*field = text; };
    m_app->add_option_function<std::string>(flag, store, help)->option_text(form);
    return *this;
}

CommandBuilder& CommandBuilder::values(const std::string& flag, const std::string& form,
                                       std::vector<std::string> Arguments::* field, const std::string& help) {
    m_app->add_option(flag, m_arguments->*field, help)->allow_extra_args(false)->option_text(form);
    return *this;
}

CommandBuilder& CommandBuilder::flag(const std::string& name, bool Arguments::* field, const std::string& help) {
    m_app->add_flag(name, m_arguments->*field, help);
    return *this;
}

CommandBuilder& CommandBuilder::workload() {
    return operand("FILE", &Arguments::file, "The workload, a JSON file")
        .values("--set", "NAME=VALUE", &Arguments::assignments,
                "Set a parameter and take it out of the sweep; repeat for others")
        .value("--folder", "PATH", &Arguments::folder,
               "The folder that the workload's paths are relative to (default: that of FILE)");
}

CommandBuilder& CommandBuilder::session() {
    return operand("SESSION", &Arguments::session, "Its id or its name");
}

CommandBuilder& CommandBuilder::sweep() {
    return values("--sweep", "NAME=A,B", &Arguments::sweeps,
                  "Sweep a parameter in place of the file's sweep; repeat for every combination");
}

CommandBuilder& CommandBuilder::memoryCap() {
    return value("--memory-cap", "SIZE", &Arguments::memoryCap,
                 "Most tensor memory, such as 512M or 2G (default: half of the machine's)");
}

CommandBuilder& CommandBuilder::placement() {
    return flag("--log-placement", &Arguments::logsPlacement, "Print each op's device, and why, to standard error")
        .flag("--strict-placement", &Arguments::isPlacementStrict,
              "Make it an error if an op cannot run on the device that it asks for");
}

CommandBuilder& CommandBuilder::database() {
    return value("--db", "PATH", &Arguments::database,
                 "The database (default: opscope/sessions.db in your data folder)");
}

CommandBuilder& CommandBuilder::json() {
    return flag("--json", &Arguments::printsJson, "Print JSON in place of a table");
}

CommandBuilder& CommandBuilder::ops() {
    return flag("--ops", &Arguments::printsOps, "Also print each op's device, count and time")
        .value("--pipeline", "all|IDS", &Arguments::pipeline,
               "The points whose stages and functions to print (default: a typical one)");
}

CommandBuilder& CommandBuilder::events() {
    return flag("--events", &Arguments::printsEvents, "Print progress as JSON lines in place of the results");
}

CommandBuilder& CommandBuilder::labels(const std::string& defaultName) {
    return value("--name", "NAME", &Arguments::name, "The session's name (default: " + defaultName + ")")
        .value("--notes", "TEXT", &Arguments::notes, "Notes to keep with the session")
        .values("--tag", "TAG", &Arguments::tags, "A tag for the session; repeat for others");
}

CommandBuilder& CommandBuilder::pairing() {
    return value("--old-series", "SERIES", &Arguments::oldSeries,
                 "Pair only this series of the old session, such as graph or fused,opencl:0,width=16")
        .value("--new-series", "SERIES", &Arguments::newSeries, "The series of the new session to pair it with")
        .value("--min-effect", "PERCENT", &Arguments::minimumEffect, "The least change that counts (default: 15)");
}

CommandBuilder& CommandBuilder::python() {
    return value("--python", "PATH", &Arguments::python,
                 "The Python to run, or its environment's folder (default: the active environment)");
}

CommandBuilder& CommandBuilder::functions() {
    return values("--function", "FILE", &Arguments::functions,
                  "Also time a Python file of yours, with setup(**params) and run(...); repeat for others");
}

CommandBuilder& CommandBuilder::host() {
    return value("--host", "NAME", &Arguments::host, "Use another machine, through your ssh and its configuration")
        .value("--launcher", "COMMAND", &Arguments::launcher,
               "Start Opscope there with this, such as 'srun --gres=gpu:1'");
}

CommandBuilder& CommandBuilder::hostOrHere() {
    return host().flag("--here", &Arguments::staysHere, "Use this machine, though the session was measured on a host");
}

void CommandBuilder::footer(const std::string& text) {
    m_app->footer(text);
}

void CommandBuilder::hide() {
    m_app->group("");
}

} // namespace opscope::cli
