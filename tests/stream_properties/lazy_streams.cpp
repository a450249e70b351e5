#include "tests/stream_properties/lazy_streams.h"

#include <algorithm>
#include <utility>

namespace opscope::test::reference {
namespace {

using Next = std::optional<Element>;

Element stackParts(const std::vector<Element>& elements) {
    Element stacked;
    for (std::size_t part = 0; part < elements.front().size(); ++part) {
        std::vector<Tensor> rows(elements.size());
        std::ranges::transform(elements, rows.begin(), [&](const Element& element) { return element[part]; });
        stacked.push_back(stack(rows));
    }
    return stacked;
}

/// Null `pass` once it has ended, so that it is not asked again.
Next pull(Pass& pass) {
    Next next = pass ? pass() : std::nullopt;
    if (!next) {
        pass = nullptr;
    }
    return next;
}

/// False if the pass ends first.
bool fill(std::vector<Element>& held, std::int64_t size, Pass& pass) {
    while (std::ssize(held) < size) {
        Next next = pull(pass);
        if (!next) {
            return false;
        }
        held.push_back(std::move(*next));
    }
    return true;
}

void drop(Pass& pass, std::int64_t count) {
    while (count-- > 0 && pull(pass)) {
    }
}

} // namespace

std::vector<Tensor> rowsOf(const Tensor& tensor) {
    std::vector<Tensor> rows;
    for (std::int64_t row = 0; row < tensor.shape.at(0); ++row) {
        const std::int64_t size = std::ssize(tensor.values) / tensor.shape[0];
        const auto first = tensor.values.begin() + row * size;
        rows.push_back({{tensor.shape.begin() + 1, tensor.shape.end()}, {first, first + size}});
    }
    return rows;
}

Tensor stack(const std::vector<Tensor>& rows) {
    Tensor stacked{.shape = rows.empty() ? std::vector<std::int64_t>() : rows[0].shape};
    stacked.shape.insert(stacked.shape.begin(), std::ssize(rows));
    for (const Tensor& row : rows) {
        if (row.shape != rows[0].shape) {
            throw Failure("unequal shapes");
        }
        stacked.values.insert(stacked.values.end(), row.values.begin(), row.values.end());
    }
    return stacked;
}

std::vector<Element> slicesOf(const Element& element) {
    std::vector<Element> slices(element.at(0).shape.at(0));
    for (const Tensor& part : element) {
        const std::vector<Tensor> rows = rowsOf(part);
        if (rows.size() != slices.size()) {
            throw Failure("unequal first axes");
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            slices[row].push_back(rows[row]);
        }
    }
    return slices;
}

Stream streamOf(std::vector<Element> elements) {
    return [elements = std::move(elements)]() -> Pass {
        return [elements, at = std::size_t{0}]() mutable { return at < elements.size() ? elements[at++] : Next(); };
    };
}

/// A stream that ends gives up its turn, and its place is filled when that comes round again.
Stream interleave(Stream input, std::function<Stream(const Element&)> body, std::int64_t cycle, std::int64_t block) {
    return [input = std::move(input), body = std::move(body), cycle, block]() -> Pass {
        return [=, outer = input(), open = std::vector<Pass>(cycle), turn = std::int64_t{0},
                given = std::int64_t{0}]() mutable -> Next {
            while (outer || std::ranges::any_of(open, [](const Pass& pass) { return pass != nullptr; })) {
                if (const Next opener = open[turn] ? Next() : pull(outer)) {
                    open[turn] = body(*opener)();
                }
                Next next = pull(open[turn]);
                if (!next || ++given == block) {
                    given = 0;
                    turn = (turn + 1) % cycle;
                }
                if (next) {
                    return next;
                }
            }
            return {};
        };
    };
}

Stream flatMap(Stream input, std::function<Stream(const Element&)> body) {
    return interleave(std::move(input), std::move(body), 1, 1);
}

Stream batch(Stream input, std::int64_t size, bool dropsRemainder) {
    return [input = std::move(input), size, dropsRemainder]() -> Pass {
        return [=, pass = input()]() mutable {
            std::vector<Element> held;
            const bool isFull = fill(held, size, pass);
            return isFull || (!held.empty() && !dropsRemainder) ? stackParts(held) : Next();
        };
    };
}

Stream window(Stream input, std::int64_t size, std::int64_t shift) {
    return [input = std::move(input), size, shift]() -> Pass {
        return [=, pass = input(), held = std::vector<Element>()]() mutable {
            if (!held.empty()) {
                held.erase(held.begin(), held.begin() + std::min(shift, size));
                try {
                    drop(pass, shift - size);
                } catch (const Failure&) {
                    throw NoVerdict("an error between two windows");
                }
            }
            return fill(held, size, pass) ? stackParts(held) : Next();
        };
    };
}

Stream take(Stream input, std::int64_t count) {
    return [input = std::move(input), count]() -> Pass {
        return [pass = input(), left = count]() mutable { return left-- != 0 ? pass() : Next(); };
    };
}

Stream skip(Stream input, std::int64_t count) {
    if (count < 0) {
        return streamOf({});
    }
    return [input = std::move(input), count]() -> Pass {
        return [pass = input(), left = count]() mutable {
            drop(pass, std::exchange(left, 0));
            return pull(pass);
        };
    };
}

/// As in tf.data, an empty pass ends even a repeat without a count.
Stream repeat(Stream input, std::int64_t count) {
    return [input = std::move(input), count]() -> Pass {
        return [input, pass = Pass(), left = count]() mutable {
            Next next = pull(pass);
            if (!next && left-- != 0) {
                pass = input();
                next = pull(pass);
            }
            return next;
        };
    };
}

} // namespace opscope::test::reference
