# The library that msprof preloads, and its aliases. They lie in a directory of their own, off every
# library path, since an alias has the name of a library of CANN's.
set(private_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cairn/collect)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The names of the target's system calls, by number, as its headers give them.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dM -E -include sys/syscall.h -x c /dev/null OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "#define SYS_[a-z0-9_]+" calls "${macros}")
list(SORT calls)
string(REGEX REPLACE "#define SYS_([a-z0-9_]+);?" "[SYS_\\1] = \"\\1\",\n" calls "${calls}")
# As numbers, since a build against an old sysroot lacks the newer calls' macros, yet runs on new kernels.
set(by_macro ${CMAKE_CURRENT_BINARY_DIR}/system_calls.in)
file(WRITE ${by_macro} "${calls}")
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P -imacros sys/syscall.h -x c ${by_macro} OUTPUT_VARIABLE calls)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/system_calls.inc CONTENT "${calls}")
target_include_directories(cairn_collect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# An alias has no code. Its SONAME wins the name, and its dependency answers dlsym() on its handle.
set(nothing ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
file(GENERATE OUTPUT ${nothing} CONTENT "typedef int nothing;\n")

add_library(collector SHARED ${nothing})
target_link_libraries(collector PRIVATE -Wl,--whole-archive cairn_collect -Wl,--no-whole-archive)
# It has threads and exit handlers, so it is never unloaded.
target_link_options(collector PRIVATE -Wl,--version-script=${exports} -Wl,-z,nodelete -Wl,-z,now)
set_target_properties(collector PROPERTIES OUTPUT_NAME cairn_collector LINK_DEPENDS ${exports}
                                           LIBRARY_OUTPUT_DIRECTORY ${private_directory})

foreach(name profapi)
  add_library(collector_as_${name} SHARED ${nothing})
  target_link_libraries(collector_as_${name} PRIVATE -Wl,--no-as-needed collector)
  set_target_properties(collector_as_${name} PROPERTIES OUTPUT_NAME ${name} BUILD_RPATH_USE_ORIGIN ON
                                                        LIBRARY_OUTPUT_DIRECTORY ${private_directory})
  add_dependencies(msprof collector_as_${name})
endforeach()

add_executable(record_cost EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/record_cost.c)
target_include_directories(record_cost PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(record_cost PRIVATE collector -Wl,--no-as-needed sim_ascend_hal Threads::Threads)
set_target_properties(record_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)

add_executable(mark_cost EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/mark_cost.c)
target_link_libraries(mark_cost PRIVATE sim_ascendcl sim_ms_tools_ext)
set_target_properties(mark_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
