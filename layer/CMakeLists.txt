file(GLOB layer_sources CONFIGURE_DEPENDS *.cpp)

# Like libweft.so.1, it carries what it uses of the C++ library and is never unloaded.
add_library(weft-layer MODULE ${layer_sources})
target_link_libraries(weft-layer PRIVATE weft-runtime)
target_compile_definitions(weft-layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_options(weft-layer PRIVATE -static-libstdc++
  LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(weft-layer PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PLUGIN_DIR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
install(TARGETS weft-layer LIBRARY DESTINATION ${WEFT_PLUGIN_DIR})
