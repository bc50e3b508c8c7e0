# The simulated device, built into sim/{include,lib64} like a CANN install.

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/sim/lib64)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header ${headers})
  configure_file(${header} ${CMAKE_BINARY_DIR}/sim/${header} COPYONLY)
endforeach()

# sim_library(NAME FOLDER LIBRARIES...) builds lib64/libNAME.so, as the target sim_NAME.
function(sim_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(sim_${name} SHARED ${sources})
  set_target_properties(sim_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(sim_${name} PUBLIC include PRIVATE . ${PROJECT_SOURCE_DIR}/src)
  # RUNPATH, unlike RPATH, gives way to LD_LIBRARY_PATH.
  target_link_options(sim_${name} PUBLIC LINKER:--enable-new-dtags)
  target_link_libraries(sim_${name} PRIVATE Threads::Threads ${ARGN})
endfunction()

add_library(sim_module OBJECT module/module.c)
target_include_directories(sim_module PRIVATE . ${PROJECT_SOURCE_DIR}/src)

# As in CANN, libprofapi.so brings the collector into every program. It has no code of its own.
sim_library(profapi profapi)
target_link_libraries(sim_profapi PUBLIC collector)
target_link_options(sim_profapi PUBLIC LINKER:--no-as-needed)
sim_library(ascend_hal driver cairn_format)
# The management calls are in libascend_hal.so here, so this has no code.
sim_library(drvdsmi_host profapi -Wl,--no-as-needed sim_ascend_hal)
sim_library(tsdclient tsdclient sim_ascend_hal)
sim_library(runtime runtime sim_module sim_ascend_hal sim_profapi)
file(GLOB fault_sources CONFIGURE_DEPENDS fault/*.c)
target_sources(sim_runtime PRIVATE ${fault_sources})
target_link_libraries(sim_runtime PRIVATE cairn_base cairn_dump_proto PkgConfig::JANSSON)
sim_library(ascendcl acl cairn_base PkgConfig::JANSSON sim_module sim_runtime sim_ascend_hal sim_profapi)
sim_library(nnopbase tensor sim_ascendcl)
sim_library(opapi ops sim_module sim_ascendcl sim_runtime sim_ascend_hal sim_profapi)
sim_library(msprofiler msprofiler sim_profapi sim_runtime)
sim_library(ms_tools_ext mstx ${CMAKE_DL_LIBS})
# CANN's mstx is all in its header, so its programs link no library for it.
target_sources(sim_ascendcl PRIVATE mstx/mstx.c)
target_link_libraries(sim_ascendcl PRIVATE ${CMAKE_DL_LIBS})
sim_library(hccl hccl sim_module sim_runtime sim_ascend_hal sim_profapi)
# CANN's programs link these two. HCCL's communicators are in libhccl.so here, so the first has no code.
sim_library(hcomm profapi -Wl,--no-as-needed sim_hccl)
sim_library(c_sec securec)
