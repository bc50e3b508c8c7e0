# One program holds every target. It has libFuzzer's main if the libraries are instrumented for it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
set(has_libfuzzer 0)
if(CAIRN_SANITIZE MATCHES fuzzer)
  set(has_libfuzzer 1)
  list(FILTER sources EXCLUDE REGEX "/seeded_pass\\.c$")
endif()
add_executable(fuzz ${sources} ${PROJECT_SOURCE_DIR}/src/cli/msaicerr/convert.c)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The commands are called as functions.
foreach(program cairn msprof)
  target_sources(fuzz PRIVATE "$<FILTER:$<TARGET_OBJECTS:${program}>,EXCLUDE,/(main|allocator)\\.c\\.o$>")
endforeach()
target_link_libraries(fuzz PRIVATE cairn_cli cairn_fault cairn_launch cairn_sinks)
target_link_options(fuzz PRIVATE $<${has_libfuzzer}:-fsanitize=fuzzer>
                    LINKER:--wrap=fork,--wrap=execv,--wrap=posix_spawn,--wrap=posix_spawnp,--wrap=sched_getaffinity)
