find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED CONFIG)
find_package(TBB REQUIRED)

add_library(opscope_kernels STATIC)
opscope_add_sources(opscope_kernels .)
opscope_enable_warnings(opscope_kernels)
# The workload format says that integers wrap.
target_compile_options(opscope_kernels PRIVATE -fwrapv -fno-math-errno)
target_link_libraries(opscope_kernels PUBLIC fmt::fmt PRIVATE hwy::hwy hwy::hwy_contrib TBB::tbb ${OpenBLAS_LIBRARIES}
                      ${CMAKE_DL_LIBS})

# None of these flags changes a value. They let the compiler vectorize the loops marked `omp simd`, and keep it from
# rounding an element differently in a vector and in the tail. Each further Highway target would add a compile of
# every loop, so only the baseline, AVX2, AVX-512 and NEON are built.
file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
set_source_files_properties(${host_sources} PROPERTIES
    COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;-ffp-contract=off;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>"
    COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_source_files_properties(host/blas_product.cpp PROPERTIES INCLUDE_DIRECTORIES "${OpenBLAS_INCLUDE_DIRS}")
