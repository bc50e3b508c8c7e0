# cpack: a tarball that can be unpacked anywhere, and a Debian package and an RPM that own /opt/cairn alone.
# With CAIRN_BUNDLE they carry their libraries. Otherwise they depend on this system's.

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cairn-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_VENDOR Cairn)
set(CPACK_PACKAGE_CONTACT "The Cairn project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profiling and fault diagnosis for Huawei Ascend NPUs")
set(CPACK_PACKAGE_DESCRIPTION "msprof, asys, msaicerr and libmspti.so with the flags and files of CANN's,
and the cairn command. To use them, put /opt/cairn/bin first on PATH.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormat.cmake)
# Whatever the umask: the frameworks refuse an msprof that others may write.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE ON)
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /opt)
set(CPACK_RPM_COMPRESSION_TYPE gzip) # Every release of rpm reads it.
set(CPACK_RPM_SPEC_INSTALL_POST /bin/true)
# The aliases and the simulator have the names of CANN's libraries, and must satisfy no package's need of those.
set(CPACK_RPM_PACKAGE_AUTOPROV no)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")

if(CAIRN_BUNDLE)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")
  set(CPACK_RPM_PACKAGE_AUTOREQ no)
  set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= 2.28")
else()
  # No tool sees the need of libarchive, which is loaded when an archive is met.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libarchive13)
  set(CPACK_RPM_PACKAGE_REQUIRES "libarchive.so.13()(64bit)")
  set(own_names "")
  foreach(target collector ${simulator_libraries})
    get_target_property(name ${target} OUTPUT_NAME)
    list(APPEND own_names ${name})
  endforeach()
  list(JOIN own_names "|" own_names)
  string(APPEND CPACK_RPM_SPEC_MORE_DEFINE "\n%define __requires_exclude ^lib(${own_names})[.]so")
endif()

include(CPack)
