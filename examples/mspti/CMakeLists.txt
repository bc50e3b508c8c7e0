# One program for each use of libmspti.so. It is linked before ACL, so its wrappers need no LD_PRELOAD.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples/mspti)

foreach(name activity callback markers external_correlation communication kernel_metrics always_on)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(example_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  # By name: as a target it would bring a second libprofapi.so, and CMake could not order the search path.
  add_dependencies(example_${name} sim_mspti)
  target_link_directories(example_${name} PRIVATE ${CMAKE_BINARY_DIR}/sim/lib64)
  target_link_libraries(example_${name} PRIVATE -lmspti sim_ascendcl sim_nnopbase sim_opapi sim_hccl
                                                sim_ms_tools_ext Threads::Threads)
endforeach()
