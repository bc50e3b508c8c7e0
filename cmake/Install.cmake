# cmake --install. torch_npu and MindSpore cut msprof's real path at its first "tools", and look for the
# vendor's scripts below what is left. So msprof lies where the vendor's does, and bin/msprof is a link.
set(profiler tools/profiler)

install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  # A prefix that does not exist yet may still lie below a link.
  set(existing "${prefix}")
  while(NOT EXISTS "${existing}")
    get_filename_component(existing "${existing}" DIRECTORY)
  endwhile()
  file(RELATIVE_PATH rest "${existing}" "${prefix}")
  if("$ENV{DESTDIR}" STREQUAL "")
    get_filename_component(existing "${existing}" REALPATH)
  endif()
  if("${existing}/${rest}" MATCHES "tools")
    message(FATAL_ERROR "${existing}/${rest} has \"tools\" in it, so torch_npu and MindSpore would fail with "
                        "this msprof on PATH. Choose another --prefix, such as /opt/cairn.")
  endif()
  if(EXISTS "$ENV{DESTDIR}${prefix}/tools/profiler/profiler_tool/analysis/common_func")
    message(FATAL_ERROR "${prefix} holds the vendor's msprof, which would be overwritten. "
                        "Choose another --prefix, such as /opt/cairn.")
  endif()
]])

function(install_link target directory name)
  set(link ${CMAKE_BINARY_DIR}/links/${directory}/${name})
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/links/${directory})
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${directory})
endfunction()

function(install_libraries directory search_path)
  set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH "${search_path}")
  install(TARGETS ${ARGN} LIBRARY DESTINATION ${directory})
endfunction()

install(TARGETS cairn asys msaicerr RUNTIME DESTINATION bin)
install(TARGETS msprof RUNTIME DESTINATION ${profiler}/bin)
install_link(../${profiler}/bin/msprof bin msprof)
# msprof finds its libraries in the lib beside its bin.
install_link(../../lib ${profiler} lib)
install(PROGRAMS python/profiler_tool/msprof.py DESTINATION ${profiler}/profiler_tool/analysis/msprof)
install(PROGRAMS python/profiler_tool/get_msprof_info.py DESTINATION ${profiler}/profiler_tool/analysis/interface)
if(TARGET cairn-mpi)
  set_target_properties(cairn-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS cairn-mpi RUNTIME DESTINATION lib/cairn)
endif()

install_libraries(lib "$ORIGIN/cairn/collect" mspti)
install_libraries(lib/cairn/collect "$ORIGIN" collector collector_as_profapi)
install(DIRECTORY ${CMAKE_BINARY_DIR}/include DESTINATION .)

get_directory_property(simulator_targets DIRECTORY sim BUILDSYSTEM_TARGETS)
foreach(target sim_mspti ${simulator_targets})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    install_libraries(lib/cairn/sim/lib64 "$ORIGIN;$ORIGIN/../../collect" ${target})
  endif()
endforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/sim/include DESTINATION lib/cairn/sim)
