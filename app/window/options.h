#pragma once

#include <QStringList>

#include <optional>
#include <string>

namespace opscope {

/// The command line of `opscope`.
struct Options {
    std::optional<std::string> file;
    std::optional<std::string> database;
    std::optional<std::string> session;
    std::optional<std::string> view;
    std::optional<std::string> exportPath;
    std::optional<std::string> point;
    std::optional<std::string> theme;
    QStringList choices;
    QStringList against;
};

/// Exits after --help, and gives nothing after --version. Throws InputError.
std::optional<Options> parseOptions(int argc, char** argv);

bool wantsReport(const Options& options);

} // namespace opscope
