#include "engine/store/session_catalog.h"
#include "tests/gui/stored_sweep.h"
#include "views/report/report.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace opscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> matchesOf(const char* pattern, const std::string& text) {
    std::vector<std::string> matches;
    for (const QRegularExpressionMatch& match : QRegularExpression(pattern).globalMatch(QString::fromStdString(text))) {
        matches.push_back(match.captured(1).toStdString());
    }
    return matches;
}

/// The words in the report's drawings, each of which has to be well-formed.
std::string wordsInPictures(const std::string& html) {
    QString words;
    for (const std::string& encoded : matchesOf("data:image/svg\\+xml;base64,([^\"]*)", html)) {
        QXmlStreamReader svg(QByteArray::fromBase64(QByteArray::fromStdString(encoded)));
        while (!svg.atEnd()) {
            svg.readNext();
            EXPECT_NE(svg.name().toString().toStdString(), "script");
            words += svg.text();
        }
        EXPECT_FALSE(svg.hasError()) << svg.errorString().toStdString();
    }
    return words.toStdString();
}

class Report : public StoredSweep {
protected:
    std::filesystem::path database() const { return pathTo("old.db").toStdString(); }
    std::filesystem::path file() const { return pathTo("report.html").toStdString(); }

    void startFromFixture(const std::string& change = "") const {
        writeFileAtomically(database(), readFile("tests/store/fixtures/version4.db"));
        Database(database()).execute(change);
    }

    std::string reportOf(std::int64_t session) const {
        views::writeReport(database(), SessionId{session}, file());
        return readFile(file());
    }

    static std::vector<std::string> sectionsOf(const std::string& html) { return matchesOf("<h2[^>]*>([^<]*)", html); }
};

TEST_F(Report, ShowsWhatTheSessionHasAndNeedsNoOtherFile) {
    startFromFixture();
    const std::string html = reportOf(1);
    EXPECT_THAT(sectionsOf(html), ElementsAre("Findings", "Canvas", "Scaling", "Costs", "Breakdown", "Timeline",
                                              "Points", "Ops", "Settings", "Machine"));
    const Session session = SessionReader(database()).load(SessionId{1});
    EXPECT_THAT(html, HasSubstr(session.summary.notes));
    EXPECT_THAT(html, HasSubstr("<li>" + session.summary.tags.at(0) + "</li>"));
    EXPECT_THAT(html, HasSubstr(*findKey(session.machine, "processor")->as<std::string>()));
    EXPECT_EQ(matchesOf("<td>(graph|fused)</td>", html.substr(0, html.find(">Ops</h2>"))).size(),
              session.points.size());
    EXPECT_THAT(wordsInPictures(html), HasSubstr(session.workload.name));
    EXPECT_THAT(matchesOf("(?:src|href)=\"([^\"]{1,11})", html),
                testing::Each(testing::AnyOf("data:image/", testing::StartsWith("#section-"))));
    EXPECT_THAT(html, Not(testing::AnyOf(HasSubstr("<script"), HasSubstr("url("), HasSubstr("@import"))));
    EXPECT_THAT(sectionsOf(reportOf(2)), Contains("Pipeline"));
}

TEST_F(Report, UsersTextStaysText) {
    startFromFixture(R"(
        CREATE TEMP VIEW odd AS SELECT '"><script>x</script>&' || char(27) AS text;
        UPDATE session SET name = text || CAST(x'ff' AS TEXT), notes = text, workload_name = text,
            workload = json_set(workload, '$.name', text), machine = json_object(text, text),
            settings = json_set(settings, '$.odd', json_array(text)),
            disturbances = json_array(json_object('kind', 'load', 'text', text)) FROM odd;
        INSERT INTO session_tag SELECT 1, text FROM odd;
        UPDATE point SET check_note = text, strategy = strategy || text FROM odd;
        UPDATE op SET node = text, reason = text FROM odd)");
    const std::string html = reportOf(1);
    EXPECT_THAT(html, Not(testing::AnyOf(HasSubstr("<script"), HasSubstr("\x1b"), HasSubstr("\xff"))));
    const std::string shown = "&quot;&gt;&lt;script&gt;x&lt;/script&gt;&amp;";
    for (const char* tag : {"<title>", "<h1>", "<p>", "</strong><ul><li>", "<dt>", "<dd>", "<td>"}) {
        EXPECT_THAT(html, HasSubstr(tag + shown)) << tag;
    }
    EXPECT_THAT(wordsInPictures(html), HasSubstr("\"><script>x</script>&"));
}

TEST_F(Report, ASessionWithoutPointsAndATraceLeaveOutWhatTheyLack) {
    startFromFixture(
        "UPDATE point SET status = NULL WHERE session_id = 1; UPDATE session SET origin = 'trace' WHERE id = 2");
    EXPECT_THAT(sectionsOf(reportOf(1)), ElementsAre("Canvas", "Points", "Settings", "Machine"));
    EXPECT_THAT(sectionsOf(reportOf(2)), testing::AllOf(Contains("Timeline"), Not(Contains("Canvas"))));
}

TEST_F(Report, IsWrittenFromTheCommandLineButNeverOverTheDatabase) {
    openSweep("Scaling");
    EXPECT_THAT(sectionsOf(exported("report", "sweep.html")), testing::IsSupersetOf({"Scaling", "Winners"}));
    EXPECT_THAT(exported("scaling", "one.html"), HasSubstr("leave out --view"));
    startFromFixture();
    EXPECT_THROW(views::writeReport(database(), SessionId{1}, database()), InputError);
    EXPECT_TRUE(readFile(database()) == readFile("tests/store/fixtures/version4.db"));
}

} // namespace
} // namespace opscope
