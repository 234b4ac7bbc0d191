# Each library comes from the system if it is there, and otherwise from a pinned download.
include(FetchContent)
find_package(Threads REQUIRED)

# Defines the target `name` for a library that is used as headers alone.
function(header_library name header repository tag)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN})
  set(folder ${${name}_INCLUDE_DIR})
  if(NOT folder)
    # A SOURCE_SUBDIR that does not exist keeps the library's own build out of ours.
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    set(folder ${${name}_SOURCE_DIR})
  endif()
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${folder})
endfunction()

header_library(eigen Eigen/Core https://gitlab.com/libeigen/eigen.git 3.4.0 eigen3)
header_library(highway hwy/highway.h https://github.com/google/highway.git 1.0.3)

# Defines GTest::gtest_main. Only the tests ask for it, so the addon builds without it.
macro(find_google_test)
  find_package(GTest CONFIG QUIET)
  if(NOT GTest_FOUND)
    set(BUILD_GMOCK OFF)
    set(INSTALL_GTEST OFF)
    set(gtest_force_shared_crt ON)
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG release-1.12.1 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(googletest)
  endif()
endmacro()
