#pragma once

#include "engine/lessons/lesson.h"
#include "engine/store/session.h"

#include <map>

namespace opscope {

class SessionReader;

/// Every session that a lesson measures has this tag.
inline constexpr std::string_view kLessonTag = "lesson";

/// By the name of the run.
using LessonSessions = std::map<std::string, SessionId, std::less<>>;

/// The sessions of a lesson's runs, as far as there are any.
class LessonResults {
public:
    /// Before any run.
    explicit LessonResults(const Lesson& lesson) : m_lesson(lesson) {}
    /// Throws InputError if a session is gone.
    LessonResults(const Lesson& lesson, const SessionReader& reader, const LessonSessions& sessions);

    const Lesson& lesson() const { return m_lesson; }
    /// Only if there is a session.
    const SessionReader& reader() const { return *m_reader; }

    /// Both are null if there is none. The point may lack a time.
    const Session* session(std::string_view run) const;
    const Point* point(const LessonPoint& named) const;
    bool isRecorded(const LessonRun& run) const;
    /// A sentence for the learner. Empty if the point has a time.
    std::string whyMissing(const LessonPoint& named) const;
    /// What has to be known to read the numbers: that the accelerator is the processor, that a session was recorded
    /// elsewhere, or that the machine was busy.
    std::vector<std::string> caveats() const;

private:
    const Lesson& m_lesson;
    const SessionReader* m_reader = nullptr;
    std::map<std::string, Session, std::less<>> m_sessions;
};

/// Whether a session of a lesson was imported rather than measured by it.
bool wasRecorded(const Session& session);
/// Whether the processor does the work of that accelerator.
bool isAcceleratorOnProcessor(const std::string& device, const Session& session);

} // namespace opscope
