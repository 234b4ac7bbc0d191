# The sources in simd/ are compiled once for each instruction set, each time into a namespace of its own.
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS simd/*.cpp)
file(GLOB plain_sources CONFIGURE_DEPENDS *.cpp)
add_library(latticework_cpu STATIC ${plain_sources})

# Its results must not depend on whether a processor can fuse a multiply and an add. MSVC fuses only on request.
if(NOT MSVC)
  set_source_files_properties(simd/mixture_scores.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
endif()

function(add_instruction_set name)
  add_library(latticework_${name} STATIC ${simd_sources})
  target_compile_options(latticework_${name} PRIVATE ${ARGN})
  target_compile_definitions(latticework_${name} PRIVATE LW_ISA=${name} HWY_COMPILE_ONLY_STATIC)
  target_link_libraries(latticework_${name} PRIVATE highway latticework_cpu)
  target_link_libraries(latticework_cpu PRIVATE latticework_${name})
endfunction()

# The order matters. Of a standard library function that several sets instantiate, the linker keeps the first.
target_link_libraries(latticework_cpu PUBLIC latticework_common)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Highway 1.0 marks its functions so, and GCC inlines them only into the like. None of those instructions is used.
  add_instruction_set(portable -march=armv8-a+crypto)
else()
  add_instruction_set(portable)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(latticework_cpu PRIVATE LW_HAS_AVX)
  if(MSVC)
    add_instruction_set(avx2 /arch:AVX2)
    add_instruction_set(avx512 /arch:AVX512)
  else()
    add_instruction_set(avx2 -march=haswell -maes -mtune=generic)
    # GCC 12 wrongly warns about its own AVX-512 headers.
    add_instruction_set(avx512 -march=skylake-avx512 -mtune=generic $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  endif()
endif()

add_subdirectory(speech)
