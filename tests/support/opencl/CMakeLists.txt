function(weft_add_test_layer name source)
  add_library(weft-test-${name} MODULE ${source} ${PROJECT_SOURCE_DIR}/layer/Info.cpp)
  target_include_directories(weft-test-${name} PRIVATE ..)
  target_compile_definitions(weft-test-${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  set_target_properties(weft-test-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
endfunction()

weft_add_test_layer(layer Layer.cpp)
weft_add_test_layer(handicap Handicap.cpp)
