#include "views/report/html_page.h"

#include <QByteArray>
#include <QString>
#include <fmt/core.h>

#include <algorithm>

namespace opscope::views {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light; }
body { max-width: 1200px; margin: 0 auto; padding: 32px 24px 64px; background: #fff; color: #1c2330;
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0 0 8px; font-size: 26px; line-height: 1.2; }
h2 { margin: 36px 0 12px; padding-bottom: 6px; border-bottom: 1px solid #d9dee6; font-size: 18px; break-after: avoid; }
p { max-width: 90ch; margin: 10px 0; white-space: pre-wrap; }
.remark, dt, th { color: #586274; }
.remark { max-width: none; font-size: 13px; break-after: avoid; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin-top: 18px; }
a { color: #1f5fc4; text-decoration: none; }
a:hover, a:focus { text-decoration: underline; }
.tags { display: flex; flex-wrap: wrap; gap: 6px; margin: 10px 0; padding: 0; list-style: none; }
.tags li { padding: 1px 10px; border: 1px solid #d9dee6; border-radius: 12px; background: #f2f4f8; font-size: 13px; }
aside { margin: 14px 0; padding: 10px 16px; border-left: 4px solid #c77700; background: #fff6e5; }
aside ul { margin: 4px 0 0; padding-left: 20px; }
dl { display: grid; grid-template-columns: minmax(9em, max-content) minmax(0, 1fr); gap: 2px 20px; margin: 0; }
dd { margin: 0; white-space: pre-wrap; }
img { display: block; max-width: 100%; margin: 12px 0; break-inside: avoid; }
.table { overflow-x: auto; }
table { min-width: 60%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { max-width: 60ch; padding: 3px 10px; border-bottom: 1px solid #e8ebf0; text-align: left; vertical-align: top; }
th { border-bottom-color: #b8c0cc; font-weight: 600; white-space: nowrap; }
tr { break-inside: avoid; }
.number { text-align: right; white-space: nowrap; }
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav { display: none; }
  img { max-height: 235mm; }
  .table { overflow: visible; }
  table, .remark { font-size: 7.5pt; }
  th, td { max-width: 34ch; padding: 2px 4px; }
}
)";

/// Also replaces what is not UTF-8, and control characters.
std::string escaped(std::string_view text) {
    QString letters = QString::fromUtf8(text.data(), std::ssize(text));
    for (QChar& letter : letters) {
        if (letter.category() == QChar::Other_Control && letter != '\n') {
            letter = ' ';
        }
    }
    return letters.toHtmlEscaped().toStdString();
}

std::string element(std::string_view tag, std::string_view text, std::string_view role = {}) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, role.empty() ? "" : fmt::format(" class=\"{}\"", role), escaped(text));
}

std::string items(const std::vector<std::string>& texts) {
    std::string html;
    for (const std::string& text : texts) {
        html += element("li", text);
    }
    return html;
}

} // namespace

HtmlPage::HtmlPage(std::string_view title) : m_title(title) {}

void HtmlPage::addSection(std::string_view title) {
    ++m_sectionCount;
    m_links += fmt::format("<a href=\"#section-{}\">{}</a>\n", m_sectionCount, escaped(title));
    end() += fmt::format("<h2 id=\"section-{}\">{}</h2>\n", m_sectionCount, escaped(title));
}

void HtmlPage::addText(std::string_view text) {
    end() += text.empty() ? "" : element("p", text) + "\n";
}

void HtmlPage::addRemark(std::string_view text) {
    end() += text.empty() ? "" : element("p", text, "remark") + "\n";
}

void HtmlPage::addTags(const std::vector<std::string>& tags) {
    end() += tags.empty() ? "" : fmt::format("<ul class=\"tags\" aria-label=\"Tags\">{}</ul>\n", items(tags));
}

void HtmlPage::addWarnings(std::string_view lead, const std::vector<std::string>& warnings) {
    end() +=
        warnings.empty() ? "" : fmt::format("<aside>{}<ul>{}</ul></aside>\n", element("strong", lead), items(warnings));
}

void HtmlPage::addFacts(const Facts& facts) {
    std::string html;
    for (const auto& [name, value] : facts) {
        html += value.empty() ? "" : element("dt", name) + element("dd", value) + "\n";
    }
    end() += html.empty() ? "" : "<dl>\n" + html + "</dl>\n";
}

void HtmlPage::addTable(const HtmlTable& table) {
    const auto cellOf = [](const std::vector<std::string>& row, std::size_t column) {
        return column < row.size() ? std::string_view(row[column]) : std::string_view();
    };
    std::string head;
    std::vector<std::string> lines(table.rows.size());
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (std::ranges::all_of(table.rows, [&](const auto& row) { return cellOf(row, column).empty(); })) {
            continue;
        }
        const std::string_view role = table.columns[column].isNumber ? "number" : "";
        head += element("th", table.columns[column].heading, role);
        for (std::size_t row = 0; row < lines.size(); ++row) {
            lines[row] += element("td", cellOf(table.rows[row], column), role);
        }
    }
    if (head.empty()) {
        return;
    }
    end() += "<div class=\"table\"><table>\n<thead><tr>" + head + "</tr></thead>\n<tbody>\n";
    for (const std::string& line : lines) {
        end() += "<tr>" + line + "</tr>\n";
    }
    end() += "</tbody></table></div>\n";
}

void HtmlPage::addPicture(std::string_view description, std::string_view mediaType, std::string_view bytes) {
    end() += fmt::format("<img alt=\"{}\" src=\"data:{};base64,{}\">\n", escaped(description), mediaType,
                         QByteArray::fromRawData(bytes.data(), std::ssize(bytes)).toBase64().toStdString());
}

std::string HtmlPage::text() const {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}<nav>
{3}</nav>
{4}</body>
</html>
)",
                       escaped(m_title), kStyle, m_opening, m_links, m_sections);
}

} // namespace opscope::views
