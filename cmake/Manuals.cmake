# The man pages, in man/man1. They are made by running the programs.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "The programs cannot run here: no man pages")
  return()
endif()

function(manual name summary)
  set(page ${CMAKE_BINARY_DIR}/man/man1/${name}.1)
  set(script ${PROJECT_SOURCE_DIR}/cmake/manual.awk)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/man/man1)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  add_custom_command(OUTPUT ${page} DEPENDS ${name} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env NAME=${name} "SUMMARY=${summary}" VERSION=${PROJECT_VERSION}
            PROGRAM=$<TARGET_FILE:${name}> "EMULATOR=${emulator}" awk -f ${script} > ${page}.new
    COMMAND ${CMAKE_COMMAND} -E rename ${page}.new ${page})
  add_custom_target(${name}_manual ALL DEPENDS ${page})
  # Optional, so that a build of chosen targets can be installed.
  install(FILES ${page} DESTINATION share/man/man1 OPTIONAL)
endfunction()

manual(msprof "profile an application on an Ascend NPU, and export the capture")
manual(cairn "analyse profiles and faults of Ascend NPUs")
manual(asys "gather what is needed to diagnose a fault of an Ascend NPU")
manual(msaicerr "analyse an AI Core Error of an Ascend NPU")
