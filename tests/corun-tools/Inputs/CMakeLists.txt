add_executable(weft-scripted Scripted.cpp)
target_link_libraries(weft-scripted PRIVATE weft-runtime)
set_target_properties(weft-scripted PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/support)
