#pragma once

#include <array>

/// What the bare driver claims. It lists devices and can do nothing else.
struct BareMachine {
    int version = 13000;
    int initResult = 0;
    int gpuCount = 1;
    std::array<int, 2> architectures{90, 90};
    const char* missingFunction = "";
};

extern "C" BareMachine* bareMachine();
