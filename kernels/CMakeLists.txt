find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

add_library(opscope_kernels STATIC)
opscope_add_sources(opscope_kernels .)
opscope_enable_warnings(opscope_kernels)
# The workload format says that integers wrap.
target_compile_options(opscope_kernels PRIVATE -fwrapv -fno-math-errno)
target_link_libraries(opscope_kernels PUBLIC fmt::fmt PRIVATE hwy::hwy TBB::tbb ${CMAKE_DL_LIBS})
