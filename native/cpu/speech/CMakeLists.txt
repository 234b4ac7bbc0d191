file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(latticework_speech STATIC ${sources})
target_link_libraries(latticework_speech PUBLIC latticework_common)
