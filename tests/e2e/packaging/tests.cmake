# They use the programs that are already built. tests/e2e/packaging/portable.sh, which scripts/package runs, tests the
# packages for old systems.
if(CHECKFAIL_SANITIZE OR CHECKFAIL_SANITIZE_THREADS)
  return()
endif()

add_test(NAME linking COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/linking.sh ${CMAKE_COMMAND})
add_test(NAME manual COMMAND python3 ${CMAKE_CURRENT_LIST_DIR}/manual_test.py ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR})
set(packaging_tests linking manual)
# Only a build from static libraries can be passed on.
if(CHECKFAIL_STATIC AND CHECKFAIL_GPU_PROBES)
  add_test(NAME packages COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/packages.sh ${PROJECT_BINARY_DIR} ${CUDNN_9_LIBRARY})
  list(APPEND packaging_tests packages)
endif()
set_tests_properties(${packaging_tests} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest LABELS once)
