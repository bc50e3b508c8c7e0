# One program for each use of libmspti.so. It is linked before ACL, so its wrappers need no LD_PRELOAD.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples/mspti)

foreach(name activity callback markers external_correlation communication kernel_metrics always_on)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(example_${name} PRIVATE sim_mspti sim_ascendcl sim_nnopbase sim_opapi sim_hccl
                                                sim_ms_tools_ext Threads::Threads)
endforeach()
