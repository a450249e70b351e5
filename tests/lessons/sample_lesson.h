#pragma once

#include <stdexcept>
#include <string>

namespace opscope {

inline const std::string kSampleLesson = R"(---
workload: square
sweep: n = 4, 16
strategies: graph, vectorized
rounds: 1
point loop: graph
point whole: vectorized, n = 16
try: more
like: main
set: n = 32
point longer: graph
---
# Squares

## Question

Look at [the map](node:y).

Which runs fewer
kernels?

## Prediction

- The loop {kernels(loop) < kernels(whole)}
- The vectorized map

## Explanation

The loop ran {kernels(loop)} kernels{if kernels(whole) == 1}, and the map one{end}.

## Try this

[More](try:more). {if has(longer)}Now {kernels(longer)}.{end}

## Claims

- One kernel a slice. {kernels(loop) == param(loop, n)}
)";

inline std::string sampleWith(const std::string& old, const std::string& replacement) {
    std::string text = kSampleLesson;
    if (text.find(old) == std::string::npos) {
        throw std::logic_error("the sample has no " + old);
    }
    return text.replace(text.find(old), old.size(), replacement);
}

} // namespace opscope
