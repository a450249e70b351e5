#include "engine/sweeps/sweep_worker.h"

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    opscope::serveIfSweepWorker(argc, argv);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
