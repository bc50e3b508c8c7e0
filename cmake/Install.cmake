# cmake --install. torch_npu and MindSpore cut msprof's real path at its first "tools", and look for the
# vendor's scripts below what is left. So msprof lies where the vendor's does, and bin/msprof is a link.
set(profiler tools/profiler)

# In /usr/local, every program that asks for libmspti.so would find ours, and with it the aliases.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX /opt/cairn CACHE PATH "Where to install" FORCE)
endif()
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/CheckPrefix.cmake)
# First, so that an installation that was cut short is known for ours.
install(DIRECTORY DESTINATION lib/cairn)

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
  set_target_properties(cairn-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS cairn-mpi RUNTIME DESTINATION lib/cairn)
endif()

install_libraries(lib "$ORIGIN/cairn/collect" mspti)
install_libraries(lib/cairn/collect "$ORIGIN" collector collector_as_profapi)
# A build has the same layout. Otherwise CMake pads its paths with ':', which means the working directory.
set_target_properties(mspti collector collector_as_profapi PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
# RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, on which CANN has its own libprofapi.so.
target_link_options(mspti PRIVATE LINKER:--disable-new-dtags)
install(DIRECTORY ${CMAKE_BINARY_DIR}/include DESTINATION .)

set(simulator_path $ORIGIN $ORIGIN/../../collect)
if(CAIRN_BUNDLE)
  install(DIRECTORY ${CAIRN_BUNDLE}/shipped/ DESTINATION .)
  list(APPEND simulator_path $ORIGIN/../../bundled)
  foreach(program msprof cairn asys msaicerr)
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/cairn/bundled)
    # CANN and conda put other releases of these libraries on LD_LIBRARY_PATH.
    target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
  endforeach()
endif()

get_directory_property(simulator_targets DIRECTORY sim BUILDSYSTEM_TARGETS)
foreach(target sim_mspti ${simulator_targets})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    install_libraries(lib/cairn/sim/lib64 "${simulator_path}" ${target})
    list(APPEND simulator_libraries ${target})
  endif()
endforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/sim/include DESTINATION lib/cairn/sim)
# Something to profile, for trying an installation.
set_target_properties(transformer PROPERTIES INSTALL_RPATH "$ORIGIN/../lib64;$ORIGIN/../../collect")
install(TARGETS transformer RUNTIME DESTINATION lib/cairn/sim/bin)
if(NOT CAIRN_BUNDLE)
  # One path serves both the build and the installation, so that CMake pads none of these either.
  set_property(TARGET ${simulator_libraries} APPEND PROPERTY INSTALL_RPATH $ORIGIN/../../lib/cairn/collect)
  set_property(TARGET transformer APPEND PROPERTY INSTALL_RPATH $ORIGIN/../sim/lib64 $ORIGIN/../lib/cairn/collect)
  set_target_properties(transformer ${simulator_libraries} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(mspti-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/mspti.pc.in mspti.pc @ONLY)
install(FILES cmake/mspti-config.cmake ${CMAKE_BINARY_DIR}/mspti-config-version.cmake DESTINATION lib/cmake/mspti)
install(FILES ${CMAKE_BINARY_DIR}/mspti.pc DESTINATION lib/pkgconfig)

install(DIRECTORY python/mspti python/mstx DESTINATION lib/cairn/python PATTERN __pycache__ EXCLUDE)
file(GLOB top_pages CONFIGURE_DEPENDS *.md)
install(FILES LICENSE ${top_pages} DESTINATION share/doc/cairn)
install(DIRECTORY docs DESTINATION share/doc/cairn)
