#pragma once

#include "app/cli/arguments.h"

namespace CLI { // NOLINT(readability-identifier-naming): CLI11's own
class App;
} // namespace CLI

namespace opscope::cli {

/// Declares the arguments of one command.
class CommandBuilder {
public:
    CommandBuilder(CLI::App& app, Arguments& arguments) : m_app(&app), m_arguments(&arguments) {}

    CommandBuilder command(const std::string& name, const std::string& help, int (*run)(const Arguments&)) const;

    CommandBuilder& operand(const std::string& name, std::string Arguments::* field, const std::string& help);
    /// The last operand, which takes `least` words or more.
    CommandBuilder& operands(const std::string& name, int least, std::vector<std::string> Arguments::* field,
                             const std::string& help);
    CommandBuilder& value(const std::string& flag, const std::string& form,
                          std::optional<std::string> Arguments::* field, const std::string& help);
    /// A flag that can be repeated, and takes one word each time.
    CommandBuilder& values(const std::string& flag, const std::string& form,
                           std::vector<std::string> Arguments::* field, const std::string& help);
    CommandBuilder& flag(const std::string& name, bool Arguments::* field, const std::string& help);
    void footer(const std::string& text);
    void hide();

    /// What several commands share.
    CommandBuilder& workload();
    CommandBuilder& session();
    CommandBuilder& sweep();
    CommandBuilder& memoryCap();
    CommandBuilder& placement();
    CommandBuilder& database();
    CommandBuilder& json();
    CommandBuilder& ops();
    CommandBuilder& events();
    CommandBuilder& labels(const std::string& defaultName);
    CommandBuilder& pairing();
    CommandBuilder& python();
    CommandBuilder& functions();
    CommandBuilder& host();
    /// For a command that measures a stored session again.
    CommandBuilder& hostOrHere();

private:
    CLI::App* m_app;
    Arguments* m_arguments;
};

} // namespace opscope::cli
