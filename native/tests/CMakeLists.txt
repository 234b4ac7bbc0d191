find_google_test()

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp reference/*.cpp support/*.cpp)
add_executable(latticework_tests ${test_sources})
target_link_libraries(latticework_tests PRIVATE latticework_cpu GTest::gtest_main)
set_target_properties(latticework_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
if(NOT MSVC)
  # The tests take longer to compile than to run.
  target_compile_options(latticework_tests PRIVATE -O1)
endif()
