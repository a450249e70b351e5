#pragma once

#include <memory>
#include <span>

namespace opscope::views {

class Document;
class Results;
class ResultView;

struct ViewEntry {
    /// For `--view`, and for the stored layout of the window.
    const char* name;
    const char* title;
    const char* summary;
    std::unique_ptr<ResultView> (*make)(Document& document, Results& results);
};

/// The views of a session, in the order of their tabs.
std::span<const ViewEntry> resultViews();

} // namespace opscope::views
