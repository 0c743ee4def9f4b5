if(CHECKFAIL_SANITIZE OR CHECKFAIL_SANITIZE_THREADS)
  return()
endif()

add_test(NAME integrations COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/installed_wheel.sh ${PROJECT_BINARY_DIR})
set_tests_properties(integrations PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest LABELS once COST 100)
