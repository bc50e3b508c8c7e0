# Plain ACL programs. They find the simulator by RUNPATH, and a CANN install by LD_LIBRARY_PATH.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/examples)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_executable(transformer transformer.c)
target_link_libraries(transformer PRIVATE sim_ascendcl sim_nnopbase sim_opapi sim_hccl Threads::Threads)

add_executable(burst burst.c)
target_link_libraries(burst PRIVATE sim_ascendcl sim_hccl Threads::Threads)

add_executable(marks marks.c)
target_link_libraries(marks PRIVATE sim_ascendcl sim_nnopbase sim_opapi sim_msprofiler sim_ms_tools_ext)

add_executable(serve serve.c)
target_link_libraries(serve PRIVATE sim_ascendcl sim_nnopbase sim_opapi)

add_executable(torch_job torch_job.c torch/device.c torch/framework.c torch/records.c torch/training.c)
target_include_directories(torch_job PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(torch_job PRIVATE sim_ascendcl sim_nnopbase sim_opapi sim_hccl sim_msprofiler
                                        sim_ascend_hal Threads::Threads)

add_subdirectory(mspti)
