file(GLOB sources CONFIGURE_DEPENDS *.cpp decoding/*.cpp)
add_library(latticework_speech STATIC ${sources})
target_compile_definitions(latticework_speech PRIVATE LW_ISA=portable)
target_link_libraries(latticework_speech PUBLIC latticework_common)
