#include "engine/frameworks/emit/python_module.h"

#include "engine/resources/built_in.h"
#include "engine/workload/source_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

namespace opscope::emit {
namespace {

using Words = std::set<std::string, std::less<>>;

/// Keywords, the built-in functions that scripts use, and the names that AutoGraph puts into a function.
constexpr std::string_view kReserved =
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield "
    "bool float int len list map max min next print range sum tuple zip setup run self ag__ fscope do_return retval_";

struct Import {
    std::string_view name;
    std::string_view line;
    bool isStandard = false;
};

constexpr std::array kImports{
    Import{"threading", "import threading", true},
    Import{"time", "import time", true},
    Import{"ProcessPoolExecutor", "from concurrent.futures import ProcessPoolExecutor", true},
    Import{"ThreadPoolExecutor", "from concurrent.futures import ThreadPoolExecutor", true},
    Import{"TemporaryDirectory", "from tempfile import TemporaryDirectory", true},
    Import{"Callable", "from typing import Callable", true},
    Import{"jax", "import jax"},
    Import{"jnp", "import jax.numpy as jnp"},
    Import{"np", "import numpy as np"},
    Import{"tf", "import tensorflow as tf"},
    Import{"torch", "import torch"},
    Import{"lax", "from jax import lax"},
    Import{"Pipeline", "from pipefunc import Pipeline, pipefunc"},
};

struct Helper {
    std::string_view name;
    std::string_view text;
};

std::vector<Helper> readHelpers() {
    constexpr std::string_view kStart = "\n\n\ndef ";
    const std::string_view source =
        std::ranges::find(builtInResources(), "python/script_helpers.py", &Resource::path)->text;
    std::vector<Helper> helpers;
    for (std::size_t at = source.find(kStart); at != std::string_view::npos;) {
        const std::size_t next = source.find(kStart, at + 1);
        const std::string_view text = source.substr(at + 3, std::min(next, source.size() - 1) - at - 3);
        helpers.push_back({text.substr(4, text.find('(') - 4), text});
        at = next;
    }
    return helpers;
}

const std::vector<Helper>& helpers() {
    static const std::vector<Helper> kHelpers = readHelpers();
    return kHelpers;
}

/// The names that code starts an expression with, which leaves out attributes, and words in strings and comments.
Words namesIn(std::string_view code) {
    Words names;
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (code[at] == '#') {
            at = std::min(code.find('\n', at), code.size());
        } else if (code[at] == '"') {
            for (++at; at < code.size() && code[at] != '"'; ++at) {
                at += code[at] == '\\' ? 1 : 0;
            }
        } else if (isNamePart(code[at])) {
            const std::size_t start = at;
            for (; at + 1 < code.size() && isNamePart(code[at + 1]); ++at) {
            }
            if (start == 0 || code[start - 1] != '.') {
                names.emplace(code.substr(start, at + 1 - start));
            }
        }
    }
    return names;
}

std::string importsOf(std::string_view code) {
    const Words names = namesIn(code);
    std::string text;
    for (const bool isStandard : {true, false}) {
        std::string group;
        for (const Import& entry : kImports) {
            if (entry.isStandard == isStandard && names.contains(entry.name)) {
                group += fmt::format("{}\n", entry.line);
            }
        }
        text += group.empty() ? "" : "\n" + group;
    }
    return text;
}

} // namespace

PythonModule::PythonModule() : m_taken{"pipefunc"} {
    std::istringstream words{std::string(kReserved)};
    for (std::string word; words >> word;) {
        m_taken.insert(word);
    }
    for (const Import& entry : kImports) {
        m_taken.emplace(entry.name);
    }
    for (const Helper& helper : helpers()) {
        m_taken.emplace(helper.name);
    }
}

std::string PythonModule::claim(std::string_view wish) {
    constexpr std::size_t kLongestName = 60;
    // Python gives names that start with underscores meanings of its own.
    std::string stem(wish.substr(std::min(wish.find_first_not_of('_'), wish.size()), kLongestName));
    std::ranges::replace_if(stem, [](char letter) { return !isNamePart(letter); }, '_');
    if (stem.empty() || isDigit(stem.front())) {
        stem = "value" + stem;
    }
    std::string name = stem;
    for (int number = 2; !m_taken.insert(name).second; ++number) {
        name = fmt::format("{}_{}", stem, number);
    }
    return name;
}

const std::string& PythonModule::lock() {
    if (m_lock.empty()) {
        m_lock = claim("lock");
        addStatement({m_lock + " = threading.RLock()"});
    }
    return m_lock;
}

void PythonModule::addDefinition(const Lines& lines) {
    add(lines, true);
}

void PythonModule::addStatement(const Lines& lines) {
    add(lines, false);
}

void PythonModule::add(const Lines& lines, bool isDefinition) {
    m_code += m_endsWithStatement && !isDefinition ? "" : "\n\n";
    m_endsWithStatement = !isDefinition;
    for (const std::string& line : lines) {
        for (const std::string& part : wrapped(line)) {
            m_code += part + "\n";
        }
    }
}

std::string PythonModule::text(const std::string& docstring) const {
    const Words names = namesIn(m_code);
    std::string code;
    for (const Helper& helper : helpers()) {
        code += names.contains(helper.name) ? fmt::format("\n\n{}\n", helper.text) : "";
    }
    code += m_code;
    return docstring + "\n" + importsOf(code) + code;
}

} // namespace opscope::emit
