# Build the target latticework_checks, then run ctest.
find_google_test()
add_custom_target(latticework_checks)

# The tests take longer to compile than to run.
set(quick_to_compile $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)

file(GLOB suite_sources CONFIGURE_DEPENDS *_test.cpp reference/*.cpp support/*.cpp)
add_library(latticework_suite OBJECT ${suite_sources})
target_link_libraries(latticework_suite PUBLIC GTest::gtest_main)
target_compile_options(latticework_suite PUBLIC ${quick_to_compile})

# The suite, on the back ends that one of the sources lists.
function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE latticework_suite)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
  add_dependencies(latticework_checks ${name})
endfunction()

add_test_program(latticework_tests backends.cpp instruction_sets.cpp)
target_link_libraries(latticework_tests PRIVATE latticework_cpu latticework_cuda)
add_test(NAME kernels COMMAND latticework_tests --gtest_brief=1)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_subdirectory(emulator)
endif()

# Outside Visual Studio's own prompt, nvcc finds no host compiler.
if(LATTICEWORK_HAS_CUDA AND NOT MSVC)
  # A test of its own, so that another nvcc's spill cannot stop a user's build.
  function(add_spill_test name source)
    add_test(NAME ${name} COMMAND ${CMAKE_CUDA_COMPILER} --fatbin -std=c++17 -O3 -DNDEBUG -I${PROJECT_SOURCE_DIR} ${LATTICEWORK_CUDA_CODE}
             --ptxas-options=--warn-on-spills,--warning-as-error ${source} -o ${name}.fatbin)
  endfunction()
  add_spill_test(no_spills_in_ctc ${PROJECT_SOURCE_DIR}/cuda/kernels/ctc.cu)
  add_spill_test(no_spills_in_lattice ${PROJECT_SOURCE_DIR}/cuda/kernels/lattice.cu)
  add_spill_test(a_spill_is_noticed ${CMAKE_CURRENT_SOURCE_DIR}/spills/spilling.cu)
  set_tests_properties(a_spill_is_noticed PROPERTIES PASS_REGULAR_EXPRESSION "error *: Registers are spilled")
endif()
