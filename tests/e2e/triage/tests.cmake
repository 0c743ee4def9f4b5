foreach(name groups inputs outputs draft fingerprints threads baseline solved)
  add_test(NAME triage_${name} COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/${name}_test.sh $<TARGET_FILE:checkfail>)
endforeach()
set_tests_properties(triage_threads PROPERTIES LABELS threads)

add_test(NAME triage_page COMMAND python3 -B ${CMAKE_CURRENT_LIST_DIR}/page_test.py $<TARGET_FILE:checkfail>)
set_tests_properties(triage_page PROPERTIES SKIP_RETURN_CODE 77 LABELS once)
