# Finds LLVM, and the Clang that belongs to it. Beside LLVM's own variables, it sets
#   CLANG_INCLUDE_DIRS  where Clang's headers are
#   WEFT_CLANG          the Clang that the driver runs

function(weft_missing what package)
  message(FATAL_ERROR "${what} ${WEFT_LLVM_MAJOR} not found: install ${package} (Debian's name), "
                      "or set LLVM_DIR to <prefix>/lib/cmake/llvm")
endfunction()

find_package(LLVM ${WEFT_LLVM_MAJOR}.1 CONFIG QUIET
             HINTS /usr/lib/llvm-${WEFT_LLVM_MAJOR} /usr/lib64/llvm${WEFT_LLVM_MAJOR})
if(NOT LLVM_FOUND)
  weft_missing("LLVM" llvm-${WEFT_LLVM_MAJOR}-dev)
endif()

# Clang's CMake package insists on tools that Weft never uses, and the plugin links no library.
find_path(CLANG_INCLUDE_DIRS clang/Frontend/FrontendPluginRegistry.h
          PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT CLANG_INCLUDE_DIRS)
  weft_missing("The headers of Clang" libclang-${WEFT_LLVM_MAJOR}-dev)
endif()

find_program(WEFT_CLANG NAMES clang-${WEFT_LLVM_MAJOR} clang
             PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH DOC "The Clang that the driver runs")
if(NOT WEFT_CLANG)
  weft_missing("Clang" clang-${WEFT_LLVM_MAJOR})
endif()

message(STATUS "Weft plugs into ${WEFT_CLANG} (LLVM ${LLVM_PACKAGE_VERSION})")
