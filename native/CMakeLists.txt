# Builds the Node addon when run by cmake-js, and the tests with CMake alone.
cmake_minimum_required(VERSION 3.22)
# Left alone, the addon would need the macOS that built it.
set(CMAKE_OSX_DEPLOYMENT_TARGET 12.0 CACHE STRING "The oldest macOS to run on")
project(latticework LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(MSVC)
  # Standard C++ and UTF-8 sources, as the other compilers assume, and room for the kernels' many templates.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/permissive-;/Zc:lambda;/Zc:__cplusplus;/utf-8;/bigobj>")
  # nvcc hands the host's half of a .cu file to MSVC, with only the flags that it is told to pass on.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=/utf-8,/bigobj,/Zc:__cplusplus>")
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
endif()
include_directories(${PROJECT_SOURCE_DIR})

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
configure_file(cmake/libraries.json.in libraries.json @ONLY)  # for the third-party notices
add_subdirectory(common)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(binding)

option(LATTICEWORK_TESTS "Define the test and benchmark targets" ON)
if(LATTICEWORK_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
