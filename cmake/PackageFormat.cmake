# cpack reads this once for each format. A tarball has no prefix.
if(CPACK_GENERATOR MATCHES "^(DEB|RPM)$")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/cairn)
endif()
