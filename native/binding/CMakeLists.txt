if(NOT CMAKE_JS_INC)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(latticework SHARED ${sources} ${CMAKE_JS_SRC})
set_target_properties(latticework PROPERTIES PREFIX "" SUFFIX ".node")
target_include_directories(latticework SYSTEM PRIVATE ${CMAKE_JS_INC} ${NODE_ADDON_API_DIR})
# A worker that is being terminated cannot take a JavaScript exception; without the last flag that aborts the process.
target_compile_definitions(latticework PRIVATE NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(latticework PRIVATE latticework_speech latticework_cpu ${CMAKE_JS_LIB})

if(MSVC AND CMAKE_JS_NODELIB_DEF AND CMAKE_JS_NODELIB_TARGET)
  execute_process(COMMAND ${CMAKE_AR} /def:${CMAKE_JS_NODELIB_DEF} /out:${CMAKE_JS_NODELIB_TARGET} ${CMAKE_STATIC_LINKER_FLAGS})
endif()
