add_library(latticework_common STATIC acceptor_plan.cpp checks.cpp open_mpi.cpp sequence_checks.cpp thread_pool.cpp)
target_link_libraries(latticework_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
