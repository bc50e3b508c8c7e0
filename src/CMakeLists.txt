# One static library for each folder. A folder links only those that it may include.
function(cairn_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/*.c)
  add_library(cairn_${name} STATIC ${sources})
  target_include_directories(cairn_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(cairn_${name} PUBLIC ${ARGN})
endfunction()

# A library of the messages in <folder>/<name>.proto.
function(cairn_proto target folder name)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.proto)
  # While configuring, so that clang-tidy finds the header without a build.
  execute_process(COMMAND ${PROTOC_C} --c_out=${generated} ${name}.proto
                  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "protoc-c (of protobuf-c-compiler) failed: ${failed}")
  endif()
  add_library(${target} STATIC ${generated}/${name}.pb-c.c)
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
  target_link_libraries(${target} PUBLIC PkgConfig::PROTOBUF_C)
endfunction()

cairn_folder(base Threads::Threads m)
cairn_folder(format m)

cairn_folder(capture cairn_base cairn_format PkgConfig::JANSSON PkgConfig::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(cairn_capture PUBLIC ${ARCHIVE_INCLUDE_DIRS})
cairn_folder(model cairn_capture)
cairn_folder(analysis cairn_model)
cairn_folder(views cairn_analysis)
cairn_folder(sinks cairn_views PkgConfig::SQLITE)
# ISA-L deflates a trace several times as fast as zlib, which does it otherwise.
pkg_check_modules(ISAL QUIET IMPORTED_TARGET libisal)
if(ISAL_FOUND)
  target_link_libraries(cairn_sinks PUBLIC PkgConfig::ISAL)
  set_source_files_properties(sinks/perfetto/deflate.c PROPERTIES COMPILE_DEFINITIONS HAVE_ISAL)
endif()

# The exception dump's header, for its reader and for the simulator.
cairn_proto(cairn_dump_proto format exception_dump)
cairn_proto(cairn_trace_proto sinks/perfetto trace)
target_link_libraries(cairn_sinks PUBLIC cairn_trace_proto)
# For vectors in the loops over a tensor.
set_source_files_properties(fault/dump/data_type.c fault/dump/statistics.c PROPERTIES COMPILE_OPTIONS -O3)

cairn_folder(fault cairn_dump_proto cairn_capture cairn_launch)

# A file as the bytes of a C array, in generated/<name>.inc.
function(cairn_embed path name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," numbers "${digits}")
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/${name}.inc CONTENT "${numbers}0\n")
endfunction()

# The files of a single-operator case.
foreach(name common.h replay.c run.sh sample.c)
  cairn_embed(fault/report/templates/${name}.in ${name})
endforeach()

# The style and scripts of HTML pages.
file(GLOB assets CONFIGURE_DEPENDS sinks/html/assets/*.css sinks/html/assets/*.js)
foreach(path ${assets})
  get_filename_component(name ${path} NAME)
  cairn_embed(${path} ${name})
endforeach()
target_include_directories(cairn_sinks SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

cairn_folder(collect cairn_format Threads::Threads ${CMAKE_DL_LIBS})
cairn_folder(launch cairn_base cairn_collect PkgConfig::JANSSON)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(cairn_cli STATIC ${cli_sources})
target_link_libraries(cairn_cli PUBLIC cairn_capture cairn_launch)

# One program for each folder of cli.
function(cairn_program name)
  file(GLOB sources CONFIGURE_DEPENDS cli/${name}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE cairn_cli ${ARGN})
  if(NOT CAIRN_SANITIZE) # A sanitizer's allocator must come first, and ends the program by itself.
    target_sources(${name} PRIVATE cli/allocator/allocator.c)
  endif()
endfunction()

cairn_program(msprof cairn_launch cairn_sinks)

cairn_program(cairn cairn_fault cairn_launch cairn_sinks)

# Only this program links MPI. cairn starts it under mpirun or srun.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(cairn-mpi cli/cairn-mpi/main.c)
  target_link_libraries(cairn-mpi PRIVATE cairn_base MPI::MPI_C)
  set_target_properties(cairn-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cairn)
  add_dependencies(cairn cairn-mpi)
endif()

cairn_program(asys cairn_fault cairn_launch)

cairn_program(msaicerr cairn_fault PkgConfig::ELF)

add_subdirectory(collect)
add_subdirectory(mspti)
