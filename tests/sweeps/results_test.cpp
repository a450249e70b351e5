#include "engine/check/lower.h"
#include "engine/errors.h"
#include "engine/workload/mapspec.h"
#include "tests/sweeps/sweeps.h"

#include <numeric>
#include <random>

namespace opscope::test {
namespace {

using testing::HasSubstr;

void expectResult(const std::string& nodes, Strategy strategy, std::string_view shape,
                  const std::vector<double>& values) {
    SCOPED_TRACE(fmt::format("{} under {}", nodes, strategyName(strategy)));
    Prepared run(nodes, strategy);
    EXPECT_EQ(describe(run.executable().outputs().front().type.shape), shape);
    EXPECT_EQ(run.values(), values);
}

/// `nodesFor` takes one of kWays.
template <class Nodes>
void expectEveryWay(const Nodes& nodesFor, std::string_view shape, const std::vector<double>& values) {
    for (const char* way : kWays) {
        for (const Strategy strategy : {Strategy::Eager, Strategy::Retrace, Strategy::Graph, Strategy::Vectorized}) {
            expectResult(listOf(nodesFor(way)), strategy, shape, values);
        }
    }
}

TEST(Spec, KeepsWhereItsNamesStand) {
    const MapSpec spec = parseMapSpec(" c[k] ,m[ i,: ]->d[i,k]");
    EXPECT_EQ(spec.inputs.at(1).offset, 7);
    EXPECT_EQ(formatMapSpec(spec), "c[k], m[i, :] -> d[i, k]");
    EXPECT_EQ(mapSpecInputs("a[i], b[").size(), 2);
}

TEST(MapSpec, RefusesWhatIsMalformed) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"", "a name at its end"},
        {"x[i]", "'->'"},
        {"x -> y[i]", "'[' with the indices of 'x' at column 3"},
        {"x[0] -> y[i]", "an index name or ':'"},
        {"x[i] -> y[i] z", "nothing more"},
        {"x.0[i] -> y[i]", "plain names"},
        {"x[i], x[j] -> y[i, j]", "twice on the left"},
        {"x[i] -> y[i, i]", "twice on the right"},
        {"x[i] -> y[i, j]", "'j' is only on the right"},
        {"m[i, j] -> y[i]", "'j' is missing on the right"},
        {"x[i] -> y[i, :]", "takes no ':'"},
        {"m[i, j] -> y[i, j], w[j, i]", "differ in their indices"},
        {"x[i, j] -> y[i, j]", "at most one for each of its axes"},
        {"q[i] -> y[i]", "is named 'q'"},
        {"y[i] -> y[i]", "cycle"},
        {"x[i], m[i] -> y[i]", "the size 3 in 'x' but 2 in 'm'"},
        {"m[i, i] -> y[i]", "the size 2 in 'm' but 3 in 'm'"},
    };
    for (const auto& [spec, words] : cases) {
        const Workload workload =
            workloadOf(listOf({expr("x", "arange(3)"), expr("m", "reshape(arange(6), shape=[2, 3])"),
                               mapspec("y", spec, expr("z", "1"), kWays[0])}));
        EXPECT_THAT([&] { lower(workload, {}); },
                    testing::ThrowsMessage<InputError>(testing::AllOf(HasSubstr("node 'y'"), HasSubstr(words))));
    }
}

TEST(MapSpec, TakesSizesFromData) {
    const std::string a = expr("a", "mask(arange(4), arange(4) > 1)");
    const std::string none = expr("e", "mask(arange(4), arange(4) > 9)");
    expectEveryWay(
        [&](auto way) {
            return std::vector{a, expr("b", "arange(3)"),
                               mapspec("y", "a[i], b[j] -> y[j, i]", expr("z", "a * 10 + b"), way)};
        },
        "[3, 2]", {20, 30, 21, 31, 22, 32});
    expectEveryWay(
        [&](auto way) {
            return std::vector{a, none, mapspec("y", "e[i], a[j] -> y[i, j]", expr("z", "arange(a)"), way)};
        },
        "[0, 2, 0]", {});
    expectEveryWay(
        [&](auto way) {
            return std::vector{a, mapspec("y", "a[i] -> y[i]", expr("z", "arange(a // 2 + 1) + a"), way)};
        },
        "[2, 2]", {2, 3, 3, 4});
}

TEST(MapSpec, NestsInMapsLoopsAndItself) {
    const std::string x = expr("x", "arange(2) + 1");
    const auto inner = [](auto way) { return mapspec("z", "w[j] -> z[j]", expr("z", "w + x * 10"), way); };
    const std::string w = expr("w", "arange(3)");
    expectEveryWay([&](auto way) { return std::vector{x, w, mapspec("y", "x[i] -> y[i]", inner(way), way)}; }, "[2, 3]",
                   {10, 11, 12, 20, 21, 22});
    expectEveryWay(
        [&](auto way) {
            return std::vector{x, w,
                               fmt::format(R"({{"id": "y", "op": "map", "inputs": ["x"], "body": {{"args": ["x"],
                "nodes": [{}], "outputs": ["z"]}}}})",
                                           inner(way))};
        },
        "[2, 3]", {10, 11, 12, 20, 21, 22});
    expectEveryWay(
        [&](auto way) {
            return std::vector{w, fmt::format(R"({{"id": "y", "op": "while", "inputs": ["w", 0], "test": "x < 3",
                "body": {{"args": ["w", "x"], "nodes": [{}, {}], "outputs": ["z", "n"]}}}})",
                                              inner(way), expr("n", "x + 1"))};
        },
        "[3]", {30, 31, 32});
}

TEST(MapSpec, ReadsAStreamInItsBody) {
    const TemporaryFolder folder;
    const std::filesystem::path file = folder.path() / "rows.csv";
    writeFileAtomically(file, "a\n1\n2\n4\n");
    const std::string body = fmt::format(R"({{"id": "rows", "op": "data.csv", "path": "{}", "dtype": "int32"}},
        {{"id": "scaled", "op": "data.map", "inputs": ["rows"], "parallel": 2,
          "body": {{"args": ["row"], "nodes": [{}], "outputs": ["r"]}}}},
        {{"id": "z", "op": "data.collect", "inputs": ["scaled"]}})",
                                         file.string(), expr("r", "sum(row) * x"));
    expectEveryWay(
        [&](auto way) { return std::vector{expr("x", "arange(2) + 1"), mapspec("y", "x[i] -> y[i]", body, way)}; },
        "[2, 3]", {1, 2, 4, 2, 4, 8});
}

TEST(MapSpec, FailsTheRunForWhatDependsOnData) {
    const std::string a = expr("a", "mask(arange(4), arange(4) > 1)");
    for (const char* way : kWays) {
        const std::vector<std::pair<std::string, const char*>> cases{
            {sweepOver(4, "7 // (x - 2)", way), "node 'y/z'"},
            {sweepOver(4, "arange(x)", way), "node 'y': results of the shapes"},
            {listOf({a, expr("b", "arange(3)"), mapspec("y", "a[i], b[i] -> y[i]", expr("z", "a + b"), way)}),
             "node 'y'"},
        };
        for (const auto& each : cases) {
            for (const Strategy strategy : {Strategy::Eager, Strategy::Graph, Strategy::Vectorized}) {
                EXPECT_THAT([&] { const Prepared run(each.first, strategy); },
                            testing::ThrowsMessage<RunError>(HasSubstr(each.second)))
                    << each.first;
            }
        }
    }
}

/// Inputs that count up from 0, and a body that weighs each element of each slice by its position.
class RandomSweep {
public:
    explicit RandomSweep(unsigned seed) : m_random(seed), m_sizes(1 + below(3)), m_terms(1 + below(3)) {
        for (std::size_t index = 0; index < m_sizes.size(); ++index) {
            m_sizes[index] = below(12) == 0 ? 0 : 1 + below(3);
            m_terms[below(m_terms.size())].push_back({index, m_sizes[index]});
        }
        for (Term& term : m_terms) {
            for (std::size_t more = below(2) + (term.empty() ? 1 : 0); more > 0; --more) {
                const std::size_t index = below(m_sizes.size() + 1);
                term.push_back(index < m_sizes.size() ? Axis{index, m_sizes[index]} : Axis{kWhole, 2});
            }
            std::ranges::shuffle(term, m_random);
        }
        m_chunk = 1 + below(4);
    }

    std::string nodes(std::string_view way) const {
        std::vector<std::string> nodes;
        MapSpec spec{.outputs = {{"y"}}};
        std::string formula = "0";
        for (const Term& term : m_terms) {
            SpecArray& input = spec.inputs.emplace_back(SpecArray{fmt::format("t{}", nodes.size())});
            std::vector<std::size_t> shape;
            std::size_t sliceCount = 1;
            for (const Axis& axis : term) {
                input.indices.push_back(axis.index == kWhole ? "" : fmt::format("i{}", axis.index));
                shape.push_back(axis.size);
                sliceCount *= axis.index == kWhole ? axis.size : 1;
            }
            nodes.push_back(expr(
                input.name, fmt::format("reshape(arange({}), shape=[{}])", countOf(term), fmt::join(shape, ", "))));
            formula = fmt::format("({0}) * 31 + sum(reshape({1}, shape=[{2}]) * (arange({2}) + 1))", formula,
                                  input.name, sliceCount);
        }
        for (std::size_t index = 0; index < m_sizes.size(); ++index) {
            spec.outputs[0].indices.push_back(fmt::format("i{}", index));
        }
        nodes.push_back(
            mapspec("y", formatMapSpec(spec), expr("z", formula), fmt::format(R"({}, "chunk": {})", way, m_chunk)));
        return listOf(nodes);
    }

    std::string shape() const { return fmt::format("[{}]", fmt::join(m_sizes, ", ")); }

    std::vector<double> values() const {
        std::vector<double> values(std::reduce(m_sizes.begin(), m_sizes.end(), std::size_t{1}, std::multiplies()));
        for (std::size_t row = 0; row < values.size(); ++row) {
            std::vector<std::size_t> at(m_sizes.size());
            for (std::size_t index = at.size(), rest = row; index-- > 0; rest /= m_sizes[index]) {
                at[index] = rest % m_sizes[index];
            }
            for (const Term& term : m_terms) {
                values[row] = (values[row] * 31) + weighSlice(term, at);
            }
        }
        return values;
    }

private:
    static constexpr std::size_t kWhole = 99;

    struct Axis {
        std::size_t index;
        std::size_t size;
    };
    using Term = std::vector<Axis>;

    static std::size_t countOf(const Term& term) {
        return std::accumulate(term.begin(), term.end(), std::size_t{1},
                               [](auto all, Axis axis) { return all * axis.size; });
    }

    /// Looks at every element, to see whether it is in the slice.
    static double weighSlice(const Term& term, const std::vector<std::size_t>& at) {
        std::size_t sum = 0;
        std::size_t weight = 0;
        for (std::size_t element = 0; element < countOf(term); ++element) {
            bool isInSlice = true;
            for (std::size_t axis = term.size(), rest = element; axis-- > 0; rest /= term[axis].size) {
                isInSlice = isInSlice && (term[axis].index == kWhole || rest % term[axis].size == at[term[axis].index]);
            }
            sum += isInSlice ? element * ++weight : 0;
        }
        return static_cast<double>(sum);
    }

    std::size_t below(std::size_t end) { return m_random() % end; }

    std::mt19937 m_random;
    std::vector<std::size_t> m_sizes;
    std::vector<Term> m_terms;
    std::size_t m_chunk = 1;
};

TEST(MapSpec, RandomSpecsAgreeWithANaiveReference) {
    constexpr unsigned kSeeds = 48;
    for (unsigned seed = 0; seed < kSeeds; ++seed) {
        const RandomSweep sweep(seed);
        for (const Strategy strategy : kHostStrategies) {
            // Each workload costs fused a run of the compiler.
            if (strategy == Strategy::Fused && seed >= kWays.size()) {
                continue;
            }
            expectResult(sweep.nodes(kWays[0]), strategy, sweep.shape(), sweep.values());
            expectResult(sweep.nodes(kWays.at(1 + (seed % (kWays.size() - 1)))), strategy, sweep.shape(),
                         sweep.values());
        }
    }
}

} // namespace
} // namespace opscope::test
