# Builds Weft with the Clang that it plugs into, unless the user chose a compiler. With a
# precompiled header, Clang gets through LLVM's headers many times faster than GCC does.
# Include this before project().

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT DEFINED CMAKE_TOOLCHAIN_FILE)
  find_program(default_cxx clang++-${WEFT_LLVM_MAJOR} NO_CACHE)
  find_program(default_c clang-${WEFT_LLVM_MAJOR} NO_CACHE)
  if(default_cxx)
    set(CMAKE_CXX_COMPILER ${default_cxx})
  endif()
  if(default_c AND NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
    set(CMAKE_C_COMPILER ${default_c})
  endif()
endif()
