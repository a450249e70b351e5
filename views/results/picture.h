#pragma once

#include <filesystem>
#include <functional>
#include <vector>

class QPainter;
class QString;

namespace opscope::views {

/// An export that is made of sections, one below the other, under a heading.
class Picture {
public:
    /// Of each section.
    static constexpr int kWidth = 1164;

    explicit Picture(const QString& heading);

    /// `paint` has its origin at the section's top left corner, and runs in write().
    void add(int height, std::function<void(QPainter&)> paint);
    /// Of the section that follows.
    void addTitle(const QString& text);
    /// Small text, which wraps. Nothing is added for none.
    void addNote(const QString& text);
    /// PNG, SVG or PDF, by the file's extension. Throws an Error.
    void write(const std::filesystem::path& path) const;

private:
    struct Section {
        int height = 0;
        std::function<void(QPainter&)> paint;
    };

    std::vector<Section> m_sections;
};

} // namespace opscope::views
