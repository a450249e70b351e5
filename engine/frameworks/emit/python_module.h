#pragma once

#include "engine/frameworks/emit/python_text.h"

#include <set>

namespace opscope::emit {

/// The top level of a script, and the names in it.
class PythonModule {
public:
    PythonModule();

    /// A name like `wish` that is no keyword, and hides nothing that the script may use. It is taken until released.
    std::string claim(std::string_view wish);
    bool isTaken(const std::string& name) const { return m_taken.contains(name); }
    void release(const std::string& name) { m_taken.erase(name); }

    /// The name of the script's one lock, which is made on first use.
    const std::string& lock();

    /// Definitions stand two lines apart, statements together.
    void addDefinition(const Lines& lines);
    void addStatement(const Lines& lines);

    /// With the imports and the helpers that its code names.
    std::string text(const std::string& docstring) const;

private:
    void add(const Lines& lines, bool isDefinition);

    std::set<std::string, std::less<>> m_taken;
    std::string m_lock;
    std::string m_code;
    bool m_endsWithStatement = false;
};

} // namespace opscope::emit
