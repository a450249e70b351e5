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

/// These set one workload of the suite beside its peers, in the Python that OPSCOPE_PEERS names.
std::vector<Goal> describePeers();
std::vector<Goal> raceAffine();
std::vector<Goal> raceNormalize();
std::vector<Goal> raceWhile();
std::vector<Goal> raceStreamMap();
std::vector<Goal> raceStreamFlatMap();
std::vector<Goal> raceSweep();
std::vector<Goal> raceCalls();
std::vector<Goal> raceMatMul();
std::vector<Goal> raceSoftmax();
std::vector<Goal> raceDistances();
std::vector<Goal> raceRecurrent();

/// These measure in this process.
std::vector<Goal> measureGrowthOfCalls();
std::vector<Goal> measureGrowthOfPlanning();
std::vector<Goal> measureAgreement();
std::vector<Goal> measurePlantedSpins();
std::vector<Goal> measurePlantedDelay();
std::vector<Goal> measureSumsOfParts();
std::vector<Goal> measureTracingCost();

/// So does this one. Each figure is set beside another pipeline of the same run.
std::vector<Goal> measureStreams();

/// These run opscope-cli on databases of their own.
std::vector<Goal> measureKills();
std::vector<Goal> measureManySessions();
std::vector<Goal> measureLongRuns();

} // namespace opscope
