// The headers that tidy.sh parses once for many sources. The build does not use this file.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#ifdef FMT_SHARED
#include <fmt/format.h>
#endif
#ifdef GTEST_HAS_PTHREAD
#include <gmock/gmock.h>
#endif
#ifdef QT_WIDGETS_LIB
#include <QtWidgets>
#endif
