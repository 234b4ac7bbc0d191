# The CUDA back end's own sources, compiled as C++ against include/cuda_runtime.h.
add_library(latticework_emulator STATIC runtime.cpp threads.cpp)
target_include_directories(latticework_emulator PUBLIC include)
target_link_libraries(latticework_emulator PUBLIC latticework_common)
# Shadow stacks would refuse a change of fiber.
target_compile_options(latticework_emulator PRIVATE -fcf-protection=none)

set_source_files_properties(${LATTICEWORK_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)

# Adds the back end `name`, and the program `name`_tests that runs the suite on it.
function(add_emulated_backend name)
  add_library(${name} STATIC ${LATTICEWORK_CUDA_SOURCES} load_cublas.cpp)
  target_compile_options(${name} PRIVATE -Wno-unknown-pragmas -fno-strict-aliasing ${ARGN})
  target_link_libraries(${name} PUBLIC latticework_emulator)
  # Most of the time to compile a file goes on its headers.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  add_test_program(${name}_tests backends.cpp emulator_test.cpp)
  target_link_libraries(${name}_tests PRIVATE ${name})
endfunction()

add_emulated_backend(latticework_emulated -O2)
add_test(NAME emulated COMMAND latticework_emulated_tests --gtest_brief=1)

add_emulated_backend(latticework_sanitized -O1 -g1 -fsanitize=address)
target_compile_definitions(latticework_sanitized_tests PRIVATE LW_SANITIZED)
target_link_options(latticework_sanitized_tests PRIVATE -fsanitize=address)
add_test(NAME sanitized COMMAND latticework_sanitized_tests --gtest_brief=1 --gtest_filter=Emulator.*:*shuffled_float32_dense:Kernel.*shuffled_float64_dense)

if(CMAKE_JS_INC)
  add_addon(latticework-emulated latticework_emulated)
  add_dependencies(latticework_checks latticework-emulated)
endif()
