# What the tests need beside the product. None of it is installed.
add_subdirectory(cuda)
add_subdirectory(opencl)

find_package(GTest QUIET)
if(GTest_FOUND)
  add_subdirectory(../devices/Inputs devices)
endif()
