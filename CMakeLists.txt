cmake_minimum_required(VERSION 3.22)
project(checkfail VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Finds the first error in an ML crash log, says why it happened, and what to do")

option(CHECKFAIL_GPU_PROBES "Build the probes that need the CUDA and cuDNN headers" ON)
option(CHECKFAIL_BOT "Build checkfail-bot, which needs libcurl and cpp-httplib" ON)
option(CHECKFAIL_STATIC "Link the checkfail program statically, glibc included" OFF)
option(CHECKFAIL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CHECKFAIL_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(CHECKFAIL_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(CHECKFAIL_WERROR "Treat compiler warnings as errors" OFF)
option(CHECKFAIL_TESTS "Build the tests, and register them with CTest" OFF)

# scripts/package builds the probe apart from the other programs, with a compiler for an old glibc.
option(CHECKFAIL_PROBE_ONLY "Build nothing but checkfail-probe" OFF)
set(CHECKFAIL_PREBUILT_PROBE "" CACHE FILEPATH "Install this checkfail-probe, and build none")
set(CHECKFAIL_STATIC_BOT "" CACHE PATH "Link checkfail-bot statically, with what build-network put in this folder")
set(CHECKFAIL_GLIBC "" CACHE STRING "Fail the build if a program needs a glibc newer than this")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1 -D_GLIBCXX_ASSERTIONS")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_SKIP_RPATH ON)  # cmake/linking.cmake sets it where one is wanted.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Most of a file's compile time goes to the standard library's and the dependencies' headers, so each target is
# compiled as one unit. Names in unnamed namespaces must therefore differ within a target.
option(CMAKE_UNITY_BUILD "Compile each target's files together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# g++ 12 reports impossible overlaps in std::string's operator+ under -Wrestrict (GCC bug 105329).
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(CHECKFAIL_WERROR)
  add_compile_options(-Werror)
endif()

include(GNUInstallDirs)
include(cmake/wheel_folders.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed_files.cmake)

add_subdirectory(probes)
if(NOT CHECKFAIL_PROBE_ONLY)
  add_subdirectory(analyzer)
endif()
include(cmake/linking.cmake)
if(CHECKFAIL_PROBE_ONLY)
  return()
endif()
include(cmake/install.cmake)
include(cmake/packages.cmake)

if(CHECKFAIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CHECKFAIL_FUZZ OR (CHECKFAIL_TESTS AND CHECKFAIL_GPU_PROBES AND NOT CHECKFAIL_SANITIZE_THREADS))
  add_subdirectory(tests/fuzz fuzz)
endif()
