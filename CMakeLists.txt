cmake_minimum_required(VERSION 3.18)

file(STRINGS include/bijex/base.h version_line REGEX "define BJX_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(bijex VERSION ${version} DESCRIPTION "Finds the best one-to-one pairing" LANGUAGES C)
include(GNUInstallDirs)

option(BIJEX_LINEAR_ONLY "Build only the linear solvers, with libc, libm and pthreads" OFF)
option(BIJEX_COMMAND "Build the command, which needs Jansson, libcsv and zlib" ON)
option(BIJEX_PYTHON "Build the Python package, which needs the headers of Python and NumPy" OFF)
option(BIJEX_TESTS "Build the C tests, which need cmocka" OFF)
option(BIJEX_FUZZ "Build the fuzz targets, which need Clang and the command" OFF)
option(BIJEX_WERROR "Treat warnings as errors" OFF)
option(BIJEX_EMULATE_AVX512 "Run the 512-bit kernels on AVX2, for testing" OFF)
set(BIJEX_BLAS_LIBRARY libopenblas.so.0 CACHE STRING "BLAS and LAPACK, loaded on first use")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Fused multiply-adds would round differently from one instruction set to the next.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla $<$<BOOL:${BIJEX_WERROR}>:-Werror>)

include(cmake/library.cmake)
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(BIJEX_COMMAND AND NOT BIJEX_LINEAR_ONLY AND NOT SKBUILD)
  add_subdirectory(cli)
endif()

if(BIJEX_PYTHON)
  add_subdirectory(python)
endif()

enable_testing()
if(BIJEX_TESTS)
  add_subdirectory(tests/c)
endif()
if(BIJEX_FUZZ)
  add_subdirectory(fuzz)
endif()
