#include "engine/platform/child_process.h"

#include "engine/errors.h"
#include "engine/platform/interrupt.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace opscope {
namespace {

[[noreturn]] void failToStart(int error) {
    throw RunError("cannot start a process: " + std::generic_category().message(error));
}

void closeIfOpen(int descriptor) {
    if (descriptor >= 0) {
        close(descriptor);
    }
}

/// Runs between fork and exec, so it may only make system calls.
[[noreturn]] void becomeChild(const char* program, char* const* arguments, int socket, int errors, pid_t parent) {
    if (errors < 0) {
        // In a group of its own it does not get the terminal's Ctrl-C, and can be killed along with its compiler.
        setpgid(0, 0);
    } else {
        errors = fcntl(errors, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    // A background group that writes to the terminal may be stopped for it.
    static_cast<void>(std::signal(SIGTTOU, SIG_IGN));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The socket may itself have the number of a standard stream, if the parent was started without that one.
    const int copy = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (getppid() == parent && dup2(copy, STDIN_FILENO) >= 0 && dup2(copy, STDOUT_FILENO) >= 0 &&
        (errors < 0 || dup2(errors, STDERR_FILENO) >= 0)) {
        execv(program, arguments);
    }
    constexpr int kCannotExecute = 127;
    _exit(kCannotExecute);
}

} // namespace

std::filesystem::path thisProgram() {
    // The bundle's launcher runs the loader as the program, which the system then has loaded without another.
    if (const char* launcher = std::getenv("OPSCOPE_LAUNCHER"); launcher != nullptr && getauxval(AT_BASE) == 0) {
        return launcher;
    }
    // The real name makes process lists readable; the link itself still works when a build has replaced the file.
    const std::filesystem::path link = "/proc/self/exe";
    std::error_code error;
    const std::filesystem::path file = std::filesystem::canonical(link, error);
    return error ? link : file;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments, Manner manner) {
    std::string name = program.string();
    std::vector<char*> pointers{name.data()};
    for (std::string& argument : arguments) {
        pointers.push_back(argument.data());
    }
    pointers.push_back(nullptr);

    // A socket, unlike a pipe, can be written to without the risk of SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        failToStart(errno);
    }
    std::array<int, 2> errorEnds{-1, -1};
    const bool hasPipe = manner == Manner::Quiet || pipe2(errorEnds.data(), O_CLOEXEC) == 0;
    const pid_t parent = getpid();
    m_id = hasPipe ? fork() : -1;
    if (m_id == 0) {
        becomeChild(name.c_str(), pointers.data(), ends[1], errorEnds[1], parent);
    }
    const int error = errno;
    close(ends[1]);
    closeIfOpen(errorEnds[1]);
    if (m_id < 0) {
        close(ends[0]);
        closeIfOpen(errorEnds[0]);
        failToStart(error);
    }
    m_socket = ends[0];
    m_errorPipe = errorEnds[0];
    m_output = LineReader(m_socket);
    m_errors = LineReader(m_errorPipe);
}

ChildProcess::~ChildProcess() {
    kill();
    close(m_socket);
    closeIfOpen(m_errorPipe);
}

void ChildProcess::write(std::string_view bytes) const {
    for (std::string_view left = bytes; !left.empty();) {
        const ssize_t sent = send(m_socket, left.data(), left.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            left.remove_prefix(static_cast<std::size_t>(sent));
        } else if (errno == EAGAIN) {
            waitForRoom(m_socket);
        } else if (errno != EINTR) {
            return;
        }
    }
}

void ChildProcess::closeInput() const {
    shutdown(m_socket, SHUT_WR);
}

void ChildProcess::setPaused(bool isPaused) const {
    if (!m_waitStatus) {
        ::kill(m_id, isPaused ? SIGSTOP : SIGCONT);
    }
}

std::string ChildProcess::stop() {
    kill();
    const int status = m_waitStatus.value_or(0);
    if (WIFSIGNALED(status)) {
        return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
    return fmt::format("exited with status {}", WEXITSTATUS(status));
}

int ChildProcess::endingSignal() const {
    const int status = m_waitStatus.value_or(0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

void ChildProcess::kill() noexcept {
    if (m_waitStatus) {
        return;
    }
    // The child may not have made its group yet. Until it is waited for, its id cannot pass to another process.
    ::kill(m_id, SIGKILL);
    ::kill(-m_id, SIGKILL);
    int status = 0;
    while (waitpid(m_id, &status, 0) < 0 && errno == EINTR) {
    }
    m_waitStatus = status;
    m_output.end();
}

} // namespace opscope
