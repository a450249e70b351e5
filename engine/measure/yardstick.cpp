#include "engine/measure/yardstick.h"

#include <cstdint>
#include <cstring>

namespace opscope {

[[gnu::noinline, gnu::aligned(64)]] void runYardstick(int kind) {
    if (kind == 0) {
        std::uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
        for (std::uint64_t i = 0; i < 12000; ++i) {
            a += i;
            b ^= i;
            c += i;
            d ^= i;
            e += i;
            f ^= i;
            asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
            a += i;
            b ^= i;
            c += i;
            d ^= i;
            e += i;
            f ^= i;
            asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
        }
    } else if (kind == 1) {
        static volatile std::uint64_t m[64];
        for (std::uint64_t i = 0; i < 8000; ++i) {
            m[0] = m[8] + m[16];
            m[1] = m[9] + m[17];
            m[2] = m[10] + m[18];
            m[3] = m[11] + m[19];
            m[4] = m[12] + m[20];
            m[5] = m[13] + m[21];
        }
    } else {
        std::uint64_t x = 1;
        for (int i = 0; i < 6000; ++i) {
            x = x * 3 + 1;
            asm volatile("" : "+r"(x));
            x *= x;
            asm volatile("" : "+r"(x));
        }
    }
}

} // namespace opscope
