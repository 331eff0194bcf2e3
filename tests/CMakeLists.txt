find_package(Catch2 REQUIRED)

# Test code spends its time in the product, and compiles several times faster without optimisation.
add_compile_options($<$<CONFIG:Release,Sanitize>:-O0>)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_library(catch_main OBJECT catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2)

# One test program for each folder that holds *_test.cpp files. tests/support is linked into all.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC stabcheck_checker Catch2::Catch2)
target_compile_definitions(test_support PUBLIC STABCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_custom_target(asan_tests)
add_custom_target(tsan_tests)
set(single_threaded language reference witness)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE catch_main test_support)
  # Sanitizer builds leave out the cases tagged [slow].
  add_test(NAME ${folder} COMMAND ${folder}_test $<$<CONFIG:Sanitize>:~[slow]> COMMAND_EXPAND_LISTS)
  set_tests_properties(${folder} PROPERTIES LABELS asan)
  add_dependencies(asan_tests ${folder}_test)
  if(NOT folder IN_LIST single_threaded)
    set_property(TEST ${folder} APPEND PROPERTY LABELS tsan)
    add_dependencies(tsan_tests ${folder}_test)
  endif()
endforeach()

# The linker keeps one copy of each template, so one unoptimised file would slow the engines down.
add_executable(stabcheck_fuzz fuzz/shrinking_tester.cpp)
target_compile_options(stabcheck_fuzz PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_options(test_support PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(stabcheck_fuzz PRIVATE test_support)

if(STABCHECK_MPI)
  add_executable(mpi_partition_check mpi/partition_check.cpp)
  target_link_libraries(mpi_partition_check PRIVATE test_support stabcheck_mpi_cluster)
endif()

if(STABCHECK_FUZZ_PARSERS)
  add_executable(fuzz_parsers parsers/fuzz_parsers.cpp)
  target_link_libraries(fuzz_parsers PRIVATE test_support)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
