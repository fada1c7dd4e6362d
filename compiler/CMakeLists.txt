file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS *.cpp)

# The plugin links no LLVM: its symbols come from the compiler that loads it.
add_library(weft-plugin MODULE ${plugin_sources})
target_include_directories(weft-plugin PRIVATE . ${PROJECT_SOURCE_DIR})
target_include_directories(weft-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_precompile_headers(weft-plugin PRIVATE support/Llvm.h)
target_compile_options(weft-plugin PRIVATE -fno-exceptions)
set_target_properties(weft-plugin PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WEFT_PLUGIN_DIR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Clang's names clash with LLVM's, which the precompiled header brings into scope.
file(GLOB frontend_sources CONFIGURE_DEPENDS source/*.cpp)
set_source_files_properties(${frontend_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
