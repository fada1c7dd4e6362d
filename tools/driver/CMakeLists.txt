set(plugin_file ${PROJECT_BINARY_DIR}/${WEFT_PLUGIN_DIR}/weft-plugin.so)

# Compiler caches identify a compiler by the driver's file alone. With the plugin's digest compiled
# in, a new plugin makes a new driver.
add_custom_command(
  OUTPUT PluginDigest.cpp
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=${plugin_file} -DOUTPUT=PluginDigest.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/WritePluginDigest.cmake
  DEPENDS weft-plugin WritePluginDigest.cmake
  VERBATIM)
configure_file(Config.h.in Config.h @ONLY)

add_library(weft-driver OBJECT
  ClangCommand.cpp
  GccHabits.cpp
  Invocation.cpp
  LinkInputs.cpp
  LinkRequest.cpp
  Main.cpp
  Process.cpp
  ResponseFile.cpp
  Toolchain.cpp
  WeftFlags.cpp
  cuda/Build.cpp
  cuda/Chevrons.cpp
  cuda/CpuTarget.cpp
  cuda/Files.cpp
  cuda/GpuTarget.cpp
  cuda/Jobs.cpp
  cuda/LookAlike.cpp
  cuda/NvccFlags.cpp
  cuda/Request.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/PluginDigest.cpp)
target_include_directories(weft-driver PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})

# C and C++ each get a file of their own, so that a link to either keeps its language under any name.
function(weft_add_driver target name alias)
  set(bin ${PROJECT_BINARY_DIR}/bin)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE weft-driver)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${bin})
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink ${name} ${bin}/${alias}
    VERBATIM)
  install(TARGETS ${target} RUNTIME DESTINATION bin)
  install(FILES ${bin}/${alias} DESTINATION bin)
endfunction()

weft_add_driver(weftcc weftcc weft-clang)
weft_add_driver(weftcxx weftc++ weft-clang++)

# The folder that `weft wrap` puts on PATH for GCC's names.
set(wrap ${PROJECT_BINARY_DIR}/${WEFT_WRAP_DIR})
file(MAKE_DIRECTORY ${wrap})
file(RELATIVE_PATH bin ${wrap} ${PROJECT_BINARY_DIR}/bin)
foreach(name IN ITEMS cc gcc ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu-gcc)
  file(CREATE_LINK ${bin}/weftcc ${wrap}/${name} SYMBOLIC)
endforeach()
foreach(name IN ITEMS c++ g++ ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu-g++)
  file(CREATE_LINK ${bin}/weftc++ ${wrap}/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${wrap} DESTINATION ${WEFT_PLUGIN_DIR})
