#include "kernels/codegen/folds.h"

#include "kernels/codegen/tiling.h"

#include <fmt/core.h>

namespace opscope::codegen {
namespace {

constexpr std::int64_t kLanes = KernelWriter::kVectorLanes;
/// Longer sums are added pairwise, and there the last shuffles no longer matter.
constexpr std::int64_t kMostTerms = 256;
/// Their vectors stay in the first-level cache.
constexpr std::int64_t kMostResults = 512;

std::string joined(KernelWriter& writer, std::string_view reduction, const std::string& a, const std::string& b) {
    if (reduction == "Sum") {
        return fmt::format("{} + {}", a, b);
    }
    const bool isMax = reduction == "Max";
    return writer.call(isMax ? "maximum" : "minimum", DType::Float32,
                       writer.dialect().formula(isMax ? OpCode::Maximum : OpCode::Minimum, DType::Float32),
                       {DType::Float32, DType::Float32}, {a, b});
}

} // namespace

bool canFold(const KernelWriter& writer, const TensorType& x, int axis) {
    if (writer.dialect().vectorLoop.empty() || x.dtype != DType::Float32 || axis + 1 != x.rank() ||
        !isBounded(x.shape)) {
        return false;
    }
    const std::int64_t results = x.shape.count(0, axis);
    return x.shape.size(axis) >= kLanes && x.shape.size(axis) <= kMostTerms && results >= kLanes &&
           results <= kMostResults;
}

Element writeFold(KernelWriter& writer, std::string_view reduction, const Shape& shape, const Term& term,
                  std::string_view finish) {
    const Shape outer = shape.axes(0, shape.rank() - 1);
    const std::int64_t terms = shape.size(outer.rank());
    const std::int64_t room = (outer.count() + kLanes - 1) / kLanes * kLanes;
    const Element partials = KernelWriter::inMemory({DType::Float32, Shape(outer).append(Dim{kLanes})},
                                                    writer.declare({DType::Float32, {room, kLanes}}).pointer);
    writer.forEach(outer, [&](const Index& row) {
        const auto with = [&](const std::string& last) {
            Index index = row;
            index.push_back(last);
            return index;
        };
        const auto termAt = [&](const std::string& start, const std::string& lane) {
            return writer.bind(DType::Float32, term(with(fmt::format("({} + {})", start, lane))));
        };
        writer.vectorLoop("0", std::to_string(kLanes), [&](const std::string& lane) {
            std::string value = termAt("0", lane);
            if (terms > kLanes) {
                // The last vector may overlap the one before it, which only a sum minds.
                const std::int64_t seen = reduction == "Sum" ? (kLanes - (terms % kLanes)) % kLanes : 0;
                const std::string last = termAt(std::to_string(terms - kLanes), lane);
                value = joined(writer, reduction, value,
                               seen == 0 ? last : fmt::format("((i32){} < {} ? 0 : {})", lane, seen, last));
            }
            writer.line("{} = {};", writer.at(partials, with(lane)), value);
        });
        if (terms > 2 * kLanes) {
            writer.loop("1", std::to_string((terms - 1) / kLanes), [&](const std::string& vector) {
                writer.vectorLoop("0", std::to_string(kLanes), [&](const std::string& lane) {
                    const std::string value = termAt(fmt::format("{} * {}", vector, kLanes), lane);
                    const std::string partial = writer.at(partials, with(lane));
                    writer.line("{} = {};", partial, joined(writer, reduction, partial, value));
                });
            });
        }
    });
    const std::string results = writer.declare({DType::Float32, {room}}).pointer;
    writer.line("fold{}({}, {}, {});", reduction, partials.pointer, results, writer.count(outer));
    if (!finish.empty()) {
        writer.vectorLoop("0", fmt::format("(({} + {}) & -{})", writer.count(outer), kLanes - 1, kLanes),
                          [&](const std::string& position) {
                              const std::string result = fmt::format("{}[{}]", results, position);
                              writer.line("{} = {};", result, fmt::format(fmt::runtime(finish), result));
                          });
    }
    return KernelWriter::inMemory({DType::Float32, outer}, results);
}

std::string foldPrelude() {
    std::string text = R"(typedef f32 f32x8 __attribute__((vector_size(32), aligned(4)));
typedef i32 i32x8 __attribute__((vector_size(32)));
#ifdef __clang__
#define SHUFFLE __builtin_shufflevector
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (i32x8){__VA_ARGS__})
#endif
static inline f32x8 blend(i32x8 takesA, f32x8 a, f32x8 b) { return (f32x8)((takesA & (i32x8)a) | (~takesA & (i32x8)b)); }
static inline f32x8 joinSum(f32x8 a, f32x8 b) { return a + b; }
static inline f32x8 joinMin(f32x8 a, f32x8 b) { return blend((a < b) | (a != a), a, b); }
static inline f32x8 joinMax(f32x8 a, f32x8 b) { return blend((a > b) | (a != a), a, b); }
)";
    for (const std::string_view reduction : {"Sum", "Min", "Max"}) {
        // A sum starts from +0, as in every other kernel.
        text += fmt::format(R"(static inline f32x8 pairs{0}(f32x8 a, f32x8 b) {{
    return join{0}(SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14), SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15));
}}
static __attribute__((noinline)) void fold{0}(f32* partials, f32* results, i64 count) {{
    f32x8* p = (f32x8*)partials;
    if (count & 7) __builtin_memset(p + count, 0, (-count & 7) * sizeof *p);
    for (i64 done = 0; done < count; done += 8, p += 8) {{
        const f32x8 a = pairs{0}(pairs{0}(p[0], p[1]), pairs{0}(p[2], p[3]));
        const f32x8 b = pairs{0}(pairs{0}(p[4], p[5]), pairs{0}(p[6], p[7]));
        *(f32x8*)(results + done) =
            join{0}(SHUFFLE(a, b, 0, 1, 2, 3, 8, 9, 10, 11), SHUFFLE(a, b, 4, 5, 6, 7, 12, 13, 14, 15)){1};
    }}
}}
)",
                            reduction, reduction == "Sum" ? " + 0" : "");
    }
    return text;
}

} // namespace opscope::codegen
