#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opscope::views {

struct HtmlTable {
    struct Column {
        std::string heading;
        bool isNumber = false;
    };

    std::vector<Column> columns;
    /// A row may be short.
    std::vector<std::vector<std::string>> rows;
};

/// A page with a style of its own and no script. It takes only plain text, and escapes all of it.
class HtmlPage {
public:
    using Facts = std::vector<std::pair<std::string, std::string>>;

    explicit HtmlPage(std::string_view title);

    /// It gets a link in the list of contents.
    void addSection(std::string_view title);
    /// Keeps the breaks of lines. Each of these adds nothing if it is given nothing.
    void addText(std::string_view text);
    void addRemark(std::string_view text);
    void addTags(const std::vector<std::string>& tags);
    void addWarnings(std::string_view lead, const std::vector<std::string>& warnings);
    void addFacts(const Facts& facts);
    /// Without the columns that are empty throughout.
    void addTable(const HtmlTable& table);
    /// As an image, in which a browser runs and fetches nothing.
    void addPicture(std::string_view description, std::string_view mediaType, std::string_view bytes);

    std::string text() const;

private:
    std::string m_title;
    /// What comes before the first section, and the rest.
    std::string m_opening;
    std::string m_sections;
    std::string m_links;
    int m_sectionCount = 0;

    std::string& end() { return m_sectionCount == 0 ? m_opening : m_sections; }
};

} // namespace opscope::views
