# find_package(mspti) gives the target mspti::mspti. Link it before ACL and HCCL.

if(NOT TARGET mspti::mspti)
  get_filename_component(mspti_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(mspti::mspti SHARED IMPORTED)
  # RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH, on which CANN has its own libmspti.so.
  set_target_properties(mspti::mspti PROPERTIES
    IMPORTED_LOCATION "${mspti_prefix}/lib/libmspti.so"
    IMPORTED_SONAME libmspti.so
    INTERFACE_INCLUDE_DIRECTORIES "${mspti_prefix}/include"
    INTERFACE_LINK_OPTIONS "LINKER:--disable-new-dtags")
  unset(mspti_prefix)
endif()
