# What lets other builds and people find an installed Weft. No file names an absolute path, so the
# tree can be moved.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
configure_file(share/weft.pc.in weft.pc @ONLY)
install(FILES share/WeftConfig.cmake ${PROJECT_BINARY_DIR}/WeftConfigVersion.cmake
  DESTINATION lib/cmake/Weft)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION lib/pkgconfig)

install(FILES share/weft.1 share/weftcc.1 DESTINATION share/man/man1)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/alias.1 CONTENT ".so man1/weftcc.1\n")
foreach(name IN ITEMS weftc++ weft-clang weft-clang++)
  install(FILES ${PROJECT_BINARY_DIR}/alias.1 DESTINATION share/man/man1 RENAME ${name}.1)
endforeach()
foreach(name IN ITEMS weft weftcc weftc++ weft-clang weft-clang++)
  install(FILES share/completion.bash DESTINATION share/bash-completion/completions RENAME ${name})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler that puts OpenMP programs on vector lanes and GPUs")
set(CPACK_PACKAGE_DESCRIPTION "A drop-in replacement for Clang. Outer loops and tasks stay on threads,
and the loops inside go to vector lanes or a GPU. It also runs CUDA on CPUs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${WEFT_LLVM_MAJOR}, libomp-${WEFT_LLVM_MAJOR}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-${WEFT_LLVM_MAJOR}, ocl-icd-libopencl1, libhwloc15")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
