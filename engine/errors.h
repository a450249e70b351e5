#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace opscope {

/// An error that a user can be shown as it is.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& problem) : std::runtime_error(problem), m_problem(problem) {}
    Error(std::string node, const std::string& problem)
        : std::runtime_error(node.empty() ? problem : "node '" + node + "': " + problem), m_node(std::move(node)),
          m_problem(problem) {}

    /// The path of the drawn node, such as "y/z", or nothing if no node is to blame.
    const std::string& node() const { return m_node; }
    /// The message without the node's name.
    const std::string& problem() const { return m_problem; }

private:
    std::string m_node;
    std::string m_problem;
};

/// A wrong file, name, dtype, shape or flag: exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// A failure that depends on data or on the machine: exit status 1.
class RunError : public Error {
public:
    using Error::Error;
};

/// Nothing is wrong with the workload, but it cannot run this way here: there is no C compiler, say, or the memory
/// cap is too low. A sweep skips the point.
class Unavailable : public RunError {
public:
    using RunError::RunError;
};

} // namespace opscope
