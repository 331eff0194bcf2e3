cmake_minimum_required(VERSION 3.25)
project(stabcheck VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Model checker for self-stabilizing protocols")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The static libraries also go into the shared one, which shows only its documented interface.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
option(STABCHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STABCHECK_MPI "Build stabcheck-mpi too" OFF)
option(STABCHECK_FUZZ_PARSERS "Build the libFuzzer targets; needs clang" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # false alarms inside std::string: GCC bug 105329
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-mpopcnt)  # on every such processor since 2008; wider vectors are chosen at run time
endif()

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
find_library(FLINT_LIBRARY flint REQUIRED)
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(nauty REQUIRED IMPORTED_TARGET nauty)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)
file(GLOB library CONFIGURE_DEPENDS protocols/*.stab specs/*.stab)
add_library(stabcheck_core STATIC ${core_sources})
stabcheck_embed(stabcheck_core library_files ${library})
target_include_directories(stabcheck_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(stabcheck_core PUBLIC Boost::headers fmt::fmt tsl::robin_map TBB::tbb
  PRIVATE PkgConfig::cgraph PkgConfig::gmp PkgConfig::nauty pugixml::pugixml ${CSV_LIBRARY})
stabcheck_unity_by_folder(stabcheck_core)
# ThreadSanitizer cannot see the synchronisation inside libtbb, so it must not watch the one file that hands
# work to it. It still watches all that this file calls.
set_source_files_properties(core/support/parallel.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-sanitize=thread)

file(GLOB_RECURSE checker_sources CONFIGURE_DEPENDS checker/*.cpp)
list(FILTER checker_sources EXCLUDE REGEX "/checker/cli/main\\.cpp$")
add_library(stabcheck_checker STATIC ${checker_sources})
file(GLOB assets CONFIGURE_DEPENDS checker/report/assets/*)
stabcheck_embed(stabcheck_checker asset_files ${assets})
target_compile_definitions(stabcheck_checker PRIVATE STABCHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(stabcheck_checker PUBLIC
  stabcheck_core CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog tomlplusplus::tomlplusplus
  PkgConfig::gmp PkgConfig::hwy PkgConfig::zstd ${FLINT_LIBRARY})
# The kernels' races are harmless, and vector loads cannot be atomic: see kernels.hpp.
set_source_files_properties(checker/sieve/kernels.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
stabcheck_unity_by_folder(stabcheck_checker)

add_executable(stabcheck checker/cli/main.cpp)
target_link_libraries(stabcheck PRIVATE stabcheck_checker)

add_library(stabcheck_library SHARED api/stabcheck.cpp)
set_target_properties(stabcheck_library PROPERTIES OUTPUT_NAME stabcheck EXPORT_NAME stabcheck
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(stabcheck_library INTERFACE cxx_std_17)
target_include_directories(stabcheck_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(stabcheck_library PRIVATE stabcheck_checker)

if(STABCHECK_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_subdirectory(mpi)
endif()

add_subdirectory(packaging)

if(STABCHECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
