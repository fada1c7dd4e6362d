add_library(weft-test-layer MODULE Layer.cpp)
target_include_directories(weft-test-layer PRIVATE ..)
set_target_properties(weft-test-layer PROPERTIES PREFIX "" OUTPUT_NAME layer)
