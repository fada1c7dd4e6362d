add_library(weft-test-cuda SHARED Driver.cpp Execute.cpp Memory.cpp Parse.cpp)
target_include_directories(weft-test-cuda PRIVATE ..)
target_compile_options(weft-test-cuda PRIVATE -O2 -ffp-contract=off -frounding-math)
set_target_properties(weft-test-cuda PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  CXX_VISIBILITY_PRESET hidden)
