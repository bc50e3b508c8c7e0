# Runs before anything is installed, and refuses a prefix at which Cairn would do harm.

function(cairn_check_prefix)
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  set(advice "Choose another --prefix, such as /opt/cairn.")
  if(prefix MATCHES "/_CPack_Packages/") # Only where a package is put together.
    return()
  endif()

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
                        "this msprof on PATH. ${advice}")
  endif()

  # Only CANN has the first names. The others are ours if Cairn is already here.
  set(names tools/profiler/profiler_tool/analysis/common_func lib64/libruntime.so lib64/libascendcl.so)
  if(NOT IS_DIRECTORY "$ENV{DESTDIR}${prefix}/lib/cairn")
    list(APPEND names bin/msprof bin/asys bin/msaicerr tools/profiler lib/libmspti.so include/mspti.h
         include/mspti)
  endif()
  foreach(name ${names})
    if(EXISTS "$ENV{DESTDIR}${prefix}/${name}" OR IS_SYMLINK "$ENV{DESTDIR}${prefix}/${name}")
      message(FATAL_ERROR "${prefix} holds the vendor's ${name}, so CANN's files could be overwritten. ${advice}")
    endif()
  endforeach()
endfunction()

cairn_check_prefix()
