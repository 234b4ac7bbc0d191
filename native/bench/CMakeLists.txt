add_executable(latticework_bench main.cpp ../tests/support/random_lattice.cpp)
target_link_libraries(latticework_bench PRIVATE latticework_cpu latticework_cuda)
set_target_properties(latticework_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
add_dependencies(latticework_checks latticework_bench)
