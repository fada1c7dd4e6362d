find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft ${tool_sources})
target_include_directories(weft PRIVATE .)
target_compile_definitions(weft PRIVATE
  WEFT_VERSION="${PROJECT_VERSION}" WEFT_LAYER="${WEFT_PLUGIN_DIR}/libweft-layer.so"
  WEFT_WRAP_FOLDER="${WEFT_WRAP_DIR}" WEFT_NVCC_FOLDER="${WEFT_CUDA_DIR}/bin"
  WEFT_PROFILE_LIBRARY="${WEFT_PLUGIN_DIR}/libweft-profile.so")
target_link_libraries(weft PRIVATE weft-runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS weft RUNTIME DESTINATION bin)
