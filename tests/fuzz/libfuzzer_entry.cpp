#include "engine/platform/files.h"
#include "tests/fuzz/parsers.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

namespace {

/// That of OPSCOPE_FUZZ_PARSER. Without a known one, this lists them and exits.
const opscope::fuzz::Parser& chosenParser() {
    const auto parsers = opscope::fuzz::parsers();
    const char* name = std::getenv("OPSCOPE_FUZZ_PARSER");
    const auto found = std::ranges::find(parsers, name != nullptr ? name : "", &opscope::fuzz::Parser::name);
    if (found == parsers.end()) {
        for (const opscope::fuzz::Parser& parser : parsers) {
            std::cout << parser.name << '\n';
        }
        std::exit(name != nullptr ? 2 : 0);
    }
    return *found;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer looks for these names

/// Puts the seeds into the folder OPSCOPE_FUZZ_CORPUS, if there is one.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    const opscope::fuzz::Parser& parser = chosenParser();
    if (const char* corpus = std::getenv("OPSCOPE_FUZZ_CORPUS")) {
        for (int number = 0; const std::string& seed : parser.seeds()) {
            opscope::writeFileAtomically(std::string(corpus) + "/seed" + std::to_string(number++), seed);
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const opscope::fuzz::Parser& parser = chosenParser();
    parser.accepts({reinterpret_cast<const char*>(data), size});
    return 0;
}

// NOLINTEND(readability-identifier-naming)
