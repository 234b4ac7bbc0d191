add_library(latticework_common STATIC checks.cpp sequence_checks.cpp thread_pool.cpp)
target_link_libraries(latticework_common PUBLIC Threads::Threads)
