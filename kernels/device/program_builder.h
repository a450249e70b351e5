#pragma once

#include "kernels/device/device_program.h"
#include "kernels/host/strided_layout.h"

#include <initializer_list>
#include <string_view>

namespace opscope::device {

/// The parts of a library kernel. Beyond the prelude, its text may use:
///   LESSER(a, b), CEILING(dividend, divisor)
///   FOR_EACH(i, count)                  shares the numbers below `count` among the threads of the grid
///   FOR_RUNS(start, run, count, size)   the same, in runs that do not cross a multiple of `size`
/// On a processor each work-item gets consecutive numbers; elsewhere neighbouring threads do, and every run is 1 long.
struct KernelText {
    std::string definitions;
    /// Each as "type, name".
    std::vector<std::string> buffers;
    std::vector<std::string> numbers;
    std::string body;
};

struct Grid {
    std::int64_t blocks = 1;
    int threads = 1;
};

using Source = std::shared_ptr<const DeviceSource>;

class ProgramBuilder {
public:
    /// The output follows the `inputCount` inputs.
    ProgramBuilder(const DeviceTraits& traits, std::size_t inputCount)
        : m_traits(traits), m_output(static_cast<int>(inputCount)) {}

    const DeviceTraits& traits() const { return m_traits; }
    int output() const { return m_output; }
    int addScratch(std::int64_t bytes);
    void addFault(std::string message) { m_program.faults.push_back(std::move(message)); }

    /// `write` gives a KernelText, and is called once in a process. The name and the traits have to decide the text.
    template <class Writer>
    Source source(const std::string& name, const Writer& write) const {
        const Source known = findSource(name);
        return known != nullptr ? known : keepSource(name, write());
    }

    /// For a FOR_EACH over `count` items, each of which takes about `cost` additions.
    Grid gridForItems(std::int64_t count, std::int64_t cost = 1) const;
    /// For a kernel whose blocks take one task at a time.
    Grid gridForBlocks(std::int64_t tasks, int threads) const;

    void launch(Source source, Grid grid, std::vector<int> buffers, std::vector<std::int64_t> numbers);
    DeviceProgram finish() { return std::move(m_program); }

private:
    Source findSource(const std::string& name) const;
    Source keepSource(const std::string& name, const KernelText& kernel) const;

    DeviceTraits m_traits;
    int m_output;
    DeviceProgram m_program;
};

/// "typedef f32 T;" and a line break.
std::string typeAlias(DType dtype, std::string_view alias = "T");

/// Whether kernels should spell out OpenCL's vector types, which a processor's compiler seldom finds by itself.
bool usesVectorTypes(const DeviceTraits& traits);
/// Defines LANES, the type Vector of so many floats, and LOAD and STORE as OpenCL's vloadn and vstoren. A Vector of one
/// lane is a plain float, in either language.
std::string vectorDefinitions(DType dtype, std::int64_t lanes);

/// The integer dtype of the same size. Kernels that only move elements use it, so that dtypes share their sources.
DType bitsOf(DType dtype);

/// Hands a StridedLayout to a kernel as numbers. Layouts are padded to one of two ranks, so that most share a source.
class LayoutArguments {
public:
    LayoutArguments(const host::StridedLayout& layout, std::size_t operands);

    /// Goes into the kernel's name.
    std::size_t rank() const { return m_rank; }
    /// `others`, and then the layout's.
    std::vector<std::string> names(std::vector<std::string> others) const;
    std::vector<std::int64_t> values(std::initializer_list<std::int64_t> others) const;

    /// Statements that declare `at0`, `at1` and so on: the offset of each operand at a position in the layout.
    std::string offsetsAt(std::string_view position) const;
    /// Shares the positions `i` among the grid's threads, and runs the statements with those offsets at each.
    std::string forEach(std::string_view statements) const;

private:
    host::StridedLayout m_layout;
    std::size_t m_operands;
    std::size_t m_rank;
};

} // namespace opscope::device
