#pragma once

#include <initializer_list>
#include <iostream>
#include <string>
#include <vector>

namespace opscope {

/// A promise about speed or about the accuracy of a measurement, and what this machine makes of it.
struct Goal {
    std::string subject;
    std::string figure;
    std::string target;
    bool isMet = false;
};

/// Measures and prints each group in turn. False if a goal is missed.
inline bool reportGoals(std::initializer_list<std::vector<Goal> (*)()> groups) {
    bool areAllMet = true;
    for (const auto measure : groups) {
        for (const Goal& goal : measure()) {
            std::cout << (goal.isMet ? "met    " : "MISSED ") << goal.subject << ": " << goal.figure
                      << " (target: " << goal.target << ")\n";
            areAllMet = areAllMet && goal.isMet;
        }
        std::cout.flush();
    }
    return areAllMet;
}

/// These three run the opscope-cli that lies beside this program, with its default settings and an empty kernel cache.
std::vector<Goal> measureStrategyOrder();
std::vector<Goal> measureSpin();
std::vector<Goal> measureExamples();

/// This one runs it many times over, and compares the sessions.
std::vector<Goal> measureVerdicts();

/// This one measures in this process, since it has to plant a function in the dispatch.
std::vector<Goal> measurePlantedDelay();

/// So does this one. Each figure is set beside another pipeline of the same run.
std::vector<Goal> measureStreams();

/// These run opscope-cli on databases of their own.
std::vector<Goal> measureKills();
std::vector<Goal> measureManySessions();
std::vector<Goal> measureLongRuns();

} // namespace opscope
