#pragma once

#include <optional>
#include <string>
#include <vector>

namespace opscope::cli {

/// The command line as it was typed. The commands work out what the values mean.
struct Arguments {
    int (*command)(const Arguments&) = nullptr;

    std::string file;
    std::string session;
    std::optional<std::string> database;
    std::optional<std::string> name;
    std::optional<std::string> folder;
    std::vector<std::string> assignments;
    std::vector<std::string> sweeps;

    /// Each entry may hold several values, with commas between them.
    std::vector<std::string> strategies;
    std::vector<std::string> devices;
    std::vector<std::string> threads;
    std::vector<std::string> dataModes;
    std::vector<std::string> subjects;
    std::vector<std::string> frameworks;

    std::vector<std::string> functions;
    std::optional<std::string> python;

    std::optional<std::string> host;
    std::optional<std::string> launcher;
    bool staysHere = false;

    std::optional<std::string> budget;
    std::optional<std::string> rounds;
    std::optional<std::string> maxRounds;
    std::optional<std::string> precision;
    std::optional<std::string> memoryCap;
    std::optional<std::string> timelineEvents;
    std::optional<std::string> head;
    bool skipsCheck = false;
    bool isPlacementStrict = false;
    bool logsPlacement = false;

    bool printsJson = false;
    bool printsEvents = false;
    bool printsOps = false;
    std::optional<std::string> pipeline;

    /// For the commands that take several.
    std::vector<std::string> sessions;
    std::optional<std::string> search;
    std::string newName;
    std::optional<std::string> notes;
    bool appendsNotes = false;
    std::vector<std::string> tags;
    std::vector<std::string> removedTags;
    bool choosesDeleted = false;

    std::optional<std::string> format;
    std::optional<std::string> output;
    std::optional<std::string> point;

    std::optional<std::string> oldSeries;
    std::optional<std::string> newSeries;
    std::optional<std::string> minimumEffect;
    std::optional<std::string> failOver;
    bool printsMarkdown = false;
    bool choosesInconclusive = false;

    std::optional<std::string> calls;
    std::optional<std::string> finding;

    std::optional<std::string> lessonRun;
    bool takesTries = false;
    bool addsFrameworks = false;
};

/// Nothing if it has printed the help or the version instead. Throws InputError.
std::optional<Arguments> parseArguments(int argc, const char* const* argv);

} // namespace opscope::cli
