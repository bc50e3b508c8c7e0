# Toolchain file of the portable packages: this machine's gcc, with the glibc 2.28 and the libraries of the conda-forge
# environment in CAIRN_BUNDLE. scripts/package makes that environment.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CAIRN_BUNDLE)
file(GLOB CMAKE_SYSROOT ${CAIRN_BUNDLE}/*-conda-linux-gnu/sysroot)
if(NOT CMAKE_SYSROOT)
  message(FATAL_ERROR "CAIRN_BUNDLE (${CAIRN_BUNDLE}) holds no sysroot. Run scripts/package.")
endif()

# Debian's gcc looks beside itself for start files and libc before it looks in the sysroot.
set(flags "-B${CMAKE_SYSROOT}/usr/lib64 -L${CMAKE_SYSROOT}/usr/lib64 -L${CMAKE_SYSROOT}/lib64")
string(APPEND flags " -Wl,-rpath-link,${CMAKE_SYSROOT}/lib64:${CAIRN_BUNDLE}/lib")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${flags}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${flags} -Wl,-z,defs")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${CAIRN_BUNDLE}/include)
# Until glibc 2.34 these are libraries of their own. GNU libiconv reads GBK on hosts without glibc's modules.
set(CMAKE_C_STANDARD_LIBRARIES_INIT "-Wl,--as-needed -lpthread -ldl -lrt -lm -L${CAIRN_BUNDLE}/lib -liconv")

set(ENV{PKG_CONFIG_LIBDIR} ${CAIRN_BUNDLE}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")
# A program binds to one MPI's ABI, and the users' is unknown.
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
