# libmspti.so holds the public names and the wrappers. The rest is part of the collector.
file(GLOB_RECURSE core CONFIGURE_DEPENDS *.c)
set(public ${core})
list(FILTER public INCLUDE REGEX "/src/mspti/(exports|wrappers[^.]*)\\.c$")
list(REMOVE_ITEM core ${public})

add_library(cairn_mspti OBJECT ${core})
add_library(mspti_names OBJECT ${public})
foreach(target cairn_mspti mspti_names)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
endforeach()
target_sources(collector PRIVATE $<TARGET_OBJECTS:cairn_mspti>)

# Each copy finds the collector by its own relative path. The alias keeps CANN's libprofapi.so out.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
function(mspti_library target directory alias)
  add_library(${target} SHARED $<TARGET_OBJECTS:mspti_names>)
  target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE -Wl,--no-as-needed collector ${alias} Threads::Threads
                                          ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -Wl,--version-script=${exports} -Wl,-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME mspti LINK_DEPENDS ${exports} BUILD_RPATH_USE_ORIGIN ON
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${directory})
endfunction()
mspti_library(mspti lib collector_as_profapi)
mspti_library(sim_mspti sim/lib64 sim_profapi)

# CANN has the headers both at the top and under mspti/.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(header ${headers})
  get_filename_component(name ${header} NAME)
  foreach(directory include include/mspti sim/include sim/include/mspti)
    configure_file(${header} ${CMAKE_BINARY_DIR}/${directory}/${name} COPYONLY)
  endforeach()
endforeach()

add_executable(mspti_cost EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/mspti_cost.c)
target_include_directories(mspti_cost PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(mspti_cost PRIVATE sim_mspti sim_ascendcl sim_ms_tools_ext collector Threads::Threads
                                         ${CMAKE_DL_LIBS})
set_target_properties(mspti_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
