add_library(bare_driver MODULE bare_driver.cpp)
target_include_directories(bare_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(bare_driver SYSTEM PRIVATE ${OPSCOPE_CUDA_INCLUDE_DIRS})
