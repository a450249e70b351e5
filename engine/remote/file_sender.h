#pragma once

#include "engine/remote/connection.h"
#include "engine/workload/workload.h"

#include <map>

namespace opscope {

/// Copies files to the relay's folder, each once, under plain names of its own making.
class FileSender {
public:
    FileSender(Connection& connection, RemoteListener listener)
        : m_connection(connection), m_listener(std::move(listener)) {}

    /// Sends its data files, and gives the workload with paths that count from the relay's folder.
    Workload send(Workload workload);
    /// Gives the file's path in that folder.
    std::string send(const std::string& file);

private:
    /// Gives a pattern that matches the copies in the same order.
    std::string sendAll(const std::vector<std::string>& files);
    void copy(const std::string& file, const std::string& name);

    Connection& m_connection;
    RemoteListener m_listener;
    std::map<std::string, std::string> m_paths;
    std::map<std::vector<std::string>, std::string> m_patterns;
};

} // namespace opscope
