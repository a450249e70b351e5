#include "engine/readers/csv/layout.h"
#include "tests/readers/file_writers.h"
#include "tests/readers/reader_test.h"

#include <fmt/core.h>

#include <cmath>
#include <random>

namespace opscope {
namespace {

using testing::ContainsRegex;

struct Good {
    std::string text;
    std::string keys;
    Records records = {{1.5, -2}, {3, 4.25}};
};

struct Bad {
    std::string text;
    std::string keys;
    std::string pattern;
};

class Csv : public ReaderTest {
protected:
    void expectRead(const std::vector<Good>& cases) const {
        for (const Good& good : cases) {
            Records records;
            SCOPED_TRACE(good.text.substr(0, 300) + "\nwith " + good.keys);
            EXPECT_EQ(errorOf([&] { records = read("data.csv", good.text, good.keys); }), "no error");
            EXPECT_EQ(records, good.records);
        }
    }

    void expectRefused(const std::vector<Bad>& cases) const {
        for (const Bad& bad : cases) {
            EXPECT_THAT(errorOf([&] { read("data.csv", bad.text, bad.keys); }), ContainsRegex(bad.pattern))
                << bad.text.substr(0, 300) << "\nwith " << bad.keys;
        }
    }
};

std::string repeated(const std::string& text, int count) {
    std::string all;
    while (count-- > 0) {
        all += text;
    }
    return all;
}

/// Of ASCII text.
std::string utf16(const std::string& text, bool isBigEndian) {
    std::string bytes = isBigEndian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char c : text) {
        bytes += isBigEndian ? std::string{'\0', c} : std::string{c, '\0'};
    }
    return bytes;
}

TEST_F(Csv, ReadsEachDialect) {
    const std::string clean = "a,b\n1.5,-2\n3,4.25\n";
    expectRead({{clean},
                {"1,2\n3,4", "", {{1, 2}, {3, 4}}},
                {"a;b\r\n1,5;-2\r\n3;4,25\r\n"},
                {"1,5\t-2\r3\t4,25\r"},
                {"  a   b\n 1,5  -2\n 3 \t 4,25 \n"},
                {"|a|b|\n|1.5|-2|\n|3|4.25|\n"},
                {"a, b\n 1.5, \u22122 \n+3,\u00A0425e-2\n"},
                {"\"a\",\"b\"\n\"1,5\",\"-2\"\n\"3\",\"4,25\"\n"},
                {"sep=;\na;b;\n1.5;-2;\n;;\n\n3;4.25;\n\x1A"},
                {"\xEF\xBB\xBF" + clean},
                {utf16(clean, false)},
                {utf16(clean, true).substr(2)},
                {writers::compressed(clean.substr(0, 6)) + writers::compressed(clean.substr(6))},
                {"1.5:-2\n3:4.25", R"("separator": ":")"},
                {"a;b\n1.234,5;1.000\n", "", {{1234.5, 1000}}},
                {"a;b\n1 234,5;1'000\n", "", {{1234.5, 1000}}},
                {"a\n\"1,234\"\n", R"("decimal": ".")", {{1234}}},
                {"a,b\n", "", {}},
                {"", "", {}}});
}

TEST_F(Csv, FindsTheTableBelowTitlesAndComments) {
    expectRead({{"Readings of 2024\n\na,b\n1.5,-2\n3,4.25\n"},
                {"Readings;\n;\na;b\n1,5;-2\n3;4,25\n"},
                {"Readings, final\n\na,b\n1.5,-2\n3,4.25\n"},
                {"Station,42\n\na,b\n1.5,-2\n3,4.25\n"},
                {"Readings\n1.5,-2\n3,4.25\n"},
                {"# it's \"odd, 1\na,b\n1.5,-2\n# 7,7\n#note\n3,4.25\n"},
                {"# a b\n1.5 -2\n3 4.25\n", R"("columns": ["a", "b"])"},
                {repeated("# a long preamble\n", 10'000) + "a,b\n1.5,-2\n3,4.25\n"},
                {"7,7\na,b\n1.5,-2\n3,4.25\n", R"("skip": 1)"},
                {"2020,2021\n1.5,-2\n3,4.25\n", R"("header": true)"},
                {"id,2020,2021\n0,1.5,-2\n1,3,4.25\n", R"("columns": ["2020", "2021"])"}});
}

TEST_F(Csv, ChoosesColumns) {
    expectRead({{"B,note,A\n-2,\"x,\"\"y\"\"\n1,2,3\",1.5\n4.25,5\" nail,3\n", R"("columns": ["a", "b"])"},
                {"Oslo,1.5,-2\n#ff0000,3,4.25\n", R"("columns": [1, 2])"},
                {"H\xF6he;Ort;b\n1,5;K\xF6ln;-2\n3;a, b;4,25\n", R"("columns": ["HÖHE", 2])"},
                {"a,A\n-2,1.5\n4.25,3\n", R"("columns": ["A", "a"])"},
                {"12 Jan 2024,1\n13 Jan 2024,2\n", R"("columns": [1])", {{1}, {2}}}});
    expectRefused({{"temp,rain\n1,2\n", R"("columns": ["tmp"])", "^bad input.*no column 'tmp'.*did you mean 'temp'"},
                   {"a,a\n1,2\n", R"("columns": ["a"])", "^bad input.*several columns.*0, 1"},
                   {"1,2\n", R"("columns": ["a"])", "^bad input.*no header"},
                   {"1,2\n", R"("columns": [2])", "^bad input.*has 2 column"},
                   {"1,2\n", R"("columns": [-1])", "^bad input.*positions from 0"},
                   {"1,2\n", R"("separator": "ab")", "^bad input.*'separator'"}});
}

TEST_F(Csv, AsksWhereAFileIsAmbiguous) {
    expectRefused({{"x\n1,5\n2,5\n", "", "^bad input.*line 2.*'separator'"},
                   {"1,05\n2,50\n", "", "^bad input.*line 1.*'separator'"},
                   {"a\tb\n1,234\t5\n", "", "^bad input.*line 2, column 1.*'decimal'"},
                   {"a;b\n1.234;5\n", "", "^bad input.*line 2, column 1.*'decimal'"},
                   {"a;b\n1,5;2.5\n", R"("missing": 0)", "^failed run.*line 2, column 2.*'decimal'"},
                   {repeated("1;2\n", 999) + "1,234;2\n", "", "^failed run.*line 1000.*'decimal'"},
                   {"0,1\n.5,.5\n.5,.5\n.5,.5\n", "", "^bad input.*'header'"},
                   {"id,2020\n0,1\n", R"("columns": [1])", "^bad input.*'header'"},
                   {"Readings,final\na,b\n1,2\n", R"("missing": 0)", "^bad input.*'skip'"}});
    expectRead({{"x\n1,5\n2,5\n", R"("separator": ";")", {{1.5}, {2.5}}},
                {"x\n1,5\n2,5\n", R"("separator": ",", "header": false)", {{1, 5}, {2, 5}}},
                {"x\n1,5\n2,5\n", R"("columns": ["x"])", {{1.5}, {2.5}}},
                {"1,5\n2,5\n", R"("decimal": ",")", {{1.5}, {2.5}}},
                {"x\n1,5\n2\n", "", {{1.5}, {2}}},
                {"a;b\n1.125;5\n", R"("decimal": ".")", {{1.125, 5}}}});
}

TEST_F(Csv, LeavesNumbersInsideTextAlone) {
    const std::string last = R"("columns": [2])";
    expectRead({{"id,pixels,y\n1,10 20 30 40,7\n2,40 50 60 70,8\n", last, {{7}, {8}}},
                {"id,tags,y\n1,10|20|30|40,7\n2,40|50,8\n", last, {{7}, {8}}},
                {"id;list;y\n1;10,20,30,40;7\n2;40,50,60,70;8\n", last, {{7}, {8}}},
                {"id,room,y\n1,Room 101,7\n2,Room 102,8\n", last, {{7}, {8}}},
                {"month,y\nJan 2024,7\nFeb 2024,8\n", R"("columns": [1])", {{7}, {8}}},
                {"city y\nOslo 7,5\nRome 8,5\n", R"("columns": [1])", {{7.5}, {8.5}}},
                {"Sales, final\nOslo;7,5\nRome;8,5\n", R"("columns": [1])", {{7.5}, {8.5}}},
                {"a,\tb\n1.5,\t-2\n3,\t4.25\n"}});
    expectRefused({{"1;10,20,30,40;7\n2;40,50,60,70;8\n", last, R"(^bad input.*line 1.*";" or by ",".*'separator')"},
                   {"Room 101,-7\nRoom 102,8\n", R"("columns": [1])", "^bad input.*line 2.*'separator'"},
                   {"1 234,5\n345,5\n", "", "^bad input.*line 1.*'separator'"}});
}

TEST_F(Csv, NeverTakesAHeaderForData) {
    const std::string chosen = R"("columns": [1, 2])";
    const std::string missing = R"("missing": 0)";
    expectRefused({{",0,1\n0,5,7\n1,1,2\n", chosen, "^bad input.*line 1.*'header'"},
                   {"0,1,2\n.5,,7\n1e-05,.5,8\n.5,.5,9\n", missing, "^bad input.*line 1.*'header'"},
                   {"city,2020,2021\nOslo,1,2\n", chosen, "^bad input.*line 1.*'header'"},
                   {"Station,42\na,b\n1,2\n", missing, "^bad input.*line 2.*'skip' to 1"}});
    expectRead({{"2024\n\na,b\n1.5,-2\n3,4.25\n"},
                {"2024,,\na,b,c\n1,2,3\n", missing, {{1, 2, 3}}},
                {"0,1\n1,.5\n2,.25\n3,.125\n", "", {{0, 1}, {1, .5}, {2, .25}, {3, .125}}},
                {"2000,2001\n2001,2002\n", "", {{2000, 2001}, {2001, 2002}}}});
}

TEST_F(Csv, NeverTakesDataForATitleOrAComment) {
    const std::string keys = R"("columns": [1], "missing": 0)";
    expectRead({{"Oslo,#DIV/0!\nRome,2\n", keys, {{0}, {2}}},
                {"name,v\nOslo,1\n# checked, twice\nRome,2\n", keys, {{1}, {2}}},
                {"1.5D+00 \u20132\n\uFEFF3 4.25\n", R"("missing": 0)"}});
    expectRefused({{"Oslo,1\nRome,2\n\nSource,me\n", R"("columns": [1])", "^failed run.*line 4, column 2"},
                   {"name,v\r\r\nOslo,unknown\r\r\nRome,2\r\r\n", R"("columns": [1])", "^failed run.*'unknown'"},
                   {"name,v\nusers,1\n# of visits,2\n", keys, "^failed run.*line 3.*data or a comment"}});
}

TEST_F(Csv, NamesTheLineOfABadRow) {
    expectRefused({{"a,b\n1,2\n\n3,\n", "", R"(^failed run.*line 4, column 2 \('b'\).*empty.*'missing')"},
                   {"t,b\n\"x\r\ny\",2\nz,abc\n", R"("columns": ["b"])", "^failed run.*line 4, column 2.*'abc'"},
                   {"1,abc\n2,3\n", "", "^failed run.*line 1, column 2.*'header'"},
                   {"Oslo,\nRome,2\n", R"("columns": [1])", "^failed run.*line 1, column 2"},
                   {"a,b\nx,y\n1,2\n", "", "^failed run.*line 2, column 1"},
                   {"a\n1\n\"\"\n", "", "^failed run.*line 3.*empty"},
                   {"1,2\n3\n4,5\n", "", "^failed run.*line 2.*1 cell"},
                   {"1,2\n3,4,5\n6,7,8\n", "", "^failed run.*line 2.*3 cell"},
                   {"a,b\n1,5,2,5\n", R"("missing": 0)", "^failed run.*line 2.*4 cell"},
                   {"a,b\n1,2\na,b\n3,4\n", R"("missing": 0)", "^failed run.*line 3.*header comes again"},
                   {"a,b\n1,\"x\n2,\"y\n", R"("columns": [0])", "^failed run.*line 2.*quote"},
                   {repeated("1,2\n", 99) + "1,\"" + std::string(2 * kMaxRowBytes, 'x'), "", "line 100.*longer than"},
                   {std::string("PK\3\4\0\0", 6), "", "^bad input.*not text"}});
}

TEST_F(Csv, FillsInMissingValues) {
    expectRead({{"a,b\n,2\nn/a,x\n5,6\n", R"("missing": "-n")", {{-2, 2}, {-2, -2}, {5, 6}}},
                {"NA,NA\n1,2\n", R"("missing": 0)", {{0, 0}, {1, 2}}}});
    EXPECT_TRUE(std::isnan(read("data.csv", "a,b\n,2\n", R"("missing": "nan")").at(0).at(0)));
    expectRefused({{"1\n", R"("missing": "nan", "dtype": "int32")", "^bad input.*'missing'"},
                   {"1\n", R"("missing": 0.5, "dtype": "int32")", "^bad input.*'missing'"}});
}

TEST_F(Csv, KeepsIntegersExact) {
    const std::string int64 = R"("dtype": "int64", "missing": 0)";
    expectRead({{"9223372036854775807,-9223372036854775808,9007199254740993.0,1.5e3\n",
                 int64,
                 {{9223372036854775807.0L, -9223372036854775808.0L, 9007199254740993.0L, 1500}}},
                {"TRUE,0\nfalse,1\n", R"("dtype": "bool")", {{1, 0}, {0, 1}}},
                {"1e-999,inf\n", "", {{0, HUGE_VALL}}}});
    expectRefused({{"9223372036854775808\n", int64, "^failed run.*does not fit int64"},
                   {"1.5\n", int64, "^failed run.*does not fit int64"},
                   {"2147483648\n", R"("dtype": "int32")", "^failed run.*does not fit int32"},
                   {"2\n", R"("dtype": "bool")", "^failed run.*does not fit bool"},
                   {"1e39\n", "", "^failed run.*does not fit float32"}});
}

TEST_F(Csv, RoundsAsTheCLibraryDoes) {
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): tests must repeat
    // The first one lies just above halfway between two floats, and exactly there as a double.
    std::string text = "1.0000000596046448\n";
    Records floats{{std::strtof(text.c_str(), nullptr)}};
    Records doubles{{std::strtod(text.c_str(), nullptr)}};
    for (int index = 0; index < 20'000; ++index) {
        std::string number = fmt::format("{:02}", random() >> (random() % 64));
        number.insert(1 + (random() % (number.size() - 1)), ".");
        text += number + "\n";
        floats.push_back({std::strtof(number.c_str(), nullptr)});
        doubles.push_back({std::strtod(number.c_str(), nullptr)});
    }
    expectRead({{text, "", floats}, {text, R"("dtype": "kind")", doubles}});
}

TEST_F(Csv, NeverPassesADamagedGzipFile) {
    const std::string text = "a,b\n" + repeated("1.5,2\n3,4\n", 20);
    const std::string packed = writers::compressed(text);
    const Records clean = read("data.csv", text, "");
    for (std::size_t at = 2; at < packed.size(); ++at) {
        expectRefused({{packed.substr(0, at), "", "^failed run.*offset [0-9]+.*truncated"}});
        std::string flipped = packed;
        flipped[at] ^= 0x10;
        errorOf([&] { EXPECT_EQ(read("data.csv", flipped, ""), clean) << at; });
    }
}

/// A random table in a random dialect.
class RandomFile {
public:
    explicit RandomFile(unsigned seed) : m_random(seed) {
        const std::size_t columns = 2 + draw(4);
        const bool hasHeader = draw(3) != 0;
        const bool hasNote = draw(2) == 0;
        m_file = {pick({"", "", "Readings" + m_lineBreak, "# made in 2024, by hand" + m_lineBreak}), "", {}};
        std::vector<std::string> names;
        std::string chosen;
        for (std::size_t column = 0; column < columns; ++column) {
            names.push_back(fmt::format("Col{}", column));
            chosen += (column > 0 ? "," : "") +
                      (hasHeader && draw(2) == 0 ? fmt::format("\"col{}\"", column) : std::to_string(column));
        }
        m_file.keys = hasNote || draw(2) == 0 ? "\"columns\": [" + chosen + "]" : "";
        if (hasHeader) {
            addRow(names, hasNote ? "note" : "");
        }
        // Some files are long enough for rows to straddle the buffer.
        for (std::size_t rows = seed % 100 == 0 ? 9000 : 1 + draw(8); rows > 0; --rows) {
            addRow(numbers(columns), hasNote ? pick({"Oslo", "New York", "a;b, c", "two\nlines"}) : "");
        }
        m_file.text = draw(4) == 0 ? utf16(m_file.text, draw(2) == 0) : m_file.text;
        m_file.text = draw(4) == 0 ? writers::compressed(m_file.text) : m_file.text;
    }

    const Good& file() const { return m_file; }

private:
    std::size_t draw(std::size_t bound) { return m_random() % bound; }
    std::string pick(const std::vector<std::string>& choices) { return choices[draw(choices.size())]; }

    std::vector<std::string> numbers(std::size_t count) {
        std::vector<std::string> cells;
        for (long double& value : m_file.records.emplace_back(count)) {
            value = (static_cast<long double>(draw(8000)) - 4000) / 4;
            std::string& cell = cells.emplace_back(fmt::format("{:.2f}", value));
            cell[cell.size() - 3] = m_hasDecimalCommas ? ',' : '.';
        }
        return cells;
    }

    void addRow(std::vector<std::string> cells, const std::string& note) {
        if (!note.empty()) {
            cells.push_back(note);
        }
        for (const std::string& cell : cells) {
            const bool isQuoted = m_quotesAll || cell.find_first_of(m_separator + "\n") != std::string::npos;
            m_file.text += isQuoted ? '"' + cell + '"' : cell;
            m_file.text += &cell != &cells.back() || m_endsWithSeparator ? m_separator : "";
        }
        m_file.text += repeated(m_lineBreak, draw(10) == 0 ? 2 : 1);
    }

    std::mt19937 m_random;
    std::string m_separator = pick({",", ", ", ";", "\t", "|", " ", "   "});
    std::string m_lineBreak = pick({"\n", "\r\n", "\r"});
    bool m_hasDecimalCommas = draw(2) == 0;
    bool m_quotesAll = draw(4) == 0;
    bool m_endsWithSeparator = draw(4) == 0;
    Good m_file;
};

TEST_F(Csv, ReadsRandomTablesInRandomDialects) {
    for (unsigned seed = 0; seed < 1000 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        expectRead({RandomFile(seed).file()});
    }
}

TEST_F(Csv, AnswersAnyTextWithRowsOrAnErrorThatNamesTheFile) {
    constexpr std::string_view kAlphabet = "01239,,;;..\n\n\n\r\t \"#-eaa";
    const std::vector<std::string> keys{"",
                                        R"("missing": 0)",
                                        R"("columns": ["a"])",
                                        R"("header": true)",
                                        R"("header": false, "columns": [1])",
                                        R"("separator": " ", "dtype": "int32")"};
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): tests must repeat
    for (int round = 0; round < 6000; ++round) {
        std::string text(random() % 24, ' ');
        std::ranges::generate(text, [&] { return kAlphabet[random() % kAlphabet.size()]; });
        const std::string error = errorOf([&] { read("data.csv", text, keys[random() % keys.size()]); });
        ASSERT_TRUE(error == "no error" || error.find(folder()) != std::string::npos) << error;
    }
}

} // namespace
} // namespace opscope
