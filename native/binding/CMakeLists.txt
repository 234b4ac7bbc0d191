if(NOT CMAKE_JS_INC)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(latticework_binding OBJECT ${sources} ${CMAKE_JS_SRC})
target_include_directories(latticework_binding SYSTEM PRIVATE ${CMAKE_JS_INC} ${NODE_ADDON_API_DIR})
# A worker that is being terminated cannot take a JavaScript exception; without the last flag that aborts the process.
target_compile_definitions(latticework_binding PRIVATE NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(latticework_binding PUBLIC latticework_speech latticework_cpu ${CMAKE_JS_LIB})

# The tests link a second addon, with the emulator as its CUDA back end.
function(add_addon name cuda_backend)
  add_library(${name} SHARED)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
  target_link_libraries(${name} PRIVATE latticework_binding ${cuda_backend})
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Node unloads an addon with the last worker that used it, but the CUDA runtime expects to last as long as the process.
    target_link_options(${name} PRIVATE LINKER:-z,nodelete)
  endif()
endfunction()

add_addon(latticework latticework_cuda)

if(MSVC AND CMAKE_JS_NODELIB_DEF AND CMAKE_JS_NODELIB_TARGET)
  execute_process(COMMAND ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET} ${CMAKE_STATIC_LINKER_FLAGS})
endif()
