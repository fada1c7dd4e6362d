# What the tests need beside the product. None of it is installed.
add_subdirectory(cuda)
add_subdirectory(opencl)
add_subdirectory(../corun-tools/Inputs corun-tools)

find_package(GTest QUIET)
if(GTest_FOUND)
  add_subdirectory(../devices/Inputs devices)
endif()
