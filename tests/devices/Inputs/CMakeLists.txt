add_executable(weft-device-tests Cache.cpp Faults.cpp HostState.cpp Queues.cpp StandIn.cpp
  Strategies.cpp)
target_link_libraries(weft-device-tests PRIVATE weft-runtime GTest::gtest_main)
set_target_properties(weft-device-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/support)
