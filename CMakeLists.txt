cmake_minimum_required(VERSION 3.16)
project(cairn VERSION 0.1.0 LANGUAGES C)

include(cmake/Flags.cmake)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ARCHIVE REQUIRED libarchive) # Loaded when an archive is met.
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC_C protoc-c)

add_subdirectory(src)
add_subdirectory(sim)
add_subdirectory(examples)
include(cmake/Install.cmake) # First: it checks the prefix.
include(cmake/Manuals.cmake)
include(cmake/Package.cmake)

enable_testing()
add_subdirectory(tests)
