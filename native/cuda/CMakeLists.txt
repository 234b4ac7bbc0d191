# Also read by the tests, which compile the same sources for the emulator.
file(GLOB host_sources CONFIGURE_DEPENDS cuda_device.cpp host/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cu)
set(LATTICEWORK_CUDA_SOURCES ${host_sources} ${kernel_sources} PARENT_SCOPE)

if(NOT LATTICEWORK_HAS_CUDA)
  add_library(latticework_cuda STATIC no_cuda.cpp)
  return()
endif()

add_library(latticework_cuda STATIC ${host_sources} ${kernel_sources} load_cublas.cpp)
target_compile_options(latticework_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${LATTICEWORK_CUDA_CODE}>")
target_include_directories(latticework_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(latticework_cuda PUBLIC latticework_common ${CMAKE_DL_LIBS})
set_target_properties(latticework_cuda PROPERTIES CUDA_ARCHITECTURES OFF)
