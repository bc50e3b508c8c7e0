# Language level, optimisation, warnings and sanitizers for every target.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(CAIRN_WERROR "Treat warnings as errors" ON)
set(CAIRN_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=, such as address,undefined")

set(CMAKE_C_STANDARD 17)
if(CMAKE_VERSION VERSION_LESS 3.21) # Knows no C17; the later -std wins.
  set(CMAKE_C_STANDARD 11)
  add_compile_options(-std=gnu17)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE CAIRN_VERSION="${PROJECT_VERSION}")
# Fused multiply-add would make the exported digits depend on the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # Bytes above 127 must compare and sort alike everywhere.
  add_compile_options(-fsigned-char)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla)
if(CAIRN_WERROR)
  add_compile_options(-Werror)
endif()
if(CAIRN_SANITIZE)
  add_compile_options(-fsanitize=${CAIRN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CAIRN_SANITIZE})
endif()
