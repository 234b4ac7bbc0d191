# Each library comes from the system if it is there, and otherwise from a pinned download. For a machine with
# neither, the target stage_libraries copies them beside the sources, where they are looked for first.
include(FetchContent)
find_package(Threads REQUIRED)
set(staged ${PROJECT_SOURCE_DIR}/build-libraries)
add_custom_target(stage_libraries)

function(stage_library name folder)
  if(NOT folder STREQUAL "${staged}/${name}")
    add_custom_target(stage_${name} COMMAND ${CMAKE_COMMAND} -E copy_directory ${folder} ${staged}/${name})
    add_dependencies(stage_libraries stage_${name})
  endif()
endfunction()

# Defines the target `name` for a library that is used as headers alone.
function(header_library name header repository tag)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${staged})
  set(folder ${${name}_INCLUDE_DIR})
  if(NOT folder)
    # A SOURCE_SUBDIR that does not exist keeps the library's own build out of ours.
    FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    set(folder ${${name}_SOURCE_DIR})
  endif()
  set(${name}_FOLDER ${folder} PARENT_SCOPE)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${folder})
  cmake_path(GET header PARENT_PATH top)
  stage_library(${top} ${folder}/${top})
endfunction()

header_library(highway hwy/highway.h https://github.com/google/highway.git 1.0.3)

# Defines GTest::gtest_main. Only the tests ask for it, so the addon builds without it.
macro(find_google_test)
  if(EXISTS ${staged}/googletest)
    set(FETCHCONTENT_SOURCE_DIR_GOOGLETEST ${staged}/googletest)
  else()
    find_package(GTest CONFIG QUIET)
  endif()
  if(GTest_FOUND)
    set(googletest_SOURCE_DIR /usr/src/googletest) # where Debian keeps them
  else()
    set(BUILD_GMOCK OFF CACHE BOOL "")
    set(INSTALL_GTEST OFF CACHE BOOL "")
    set(gtest_force_shared_crt ON CACHE BOOL "")
    FetchContent_Declare(googletest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG release-1.12.1 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(googletest)
  endif()
  stage_library(googletest ${googletest_SOURCE_DIR})
endmacro()
