if(NOT CHECKFAIL_BOT)
  return()
endif()

find_program(PYTHON_FOR_TESTS python3 REQUIRED)
foreach(name conduct history faults server burst gitea action)
  add_test(NAME bot_${name} COMMAND ${PYTHON_FOR_TESTS} -B ${CMAKE_CURRENT_LIST_DIR}/${name}_test.py)
  set_tests_properties(bot_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
                                              ENVIRONMENT PROGRAMS=$<TARGET_FILE_DIR:checkfail-bot>)
endforeach()
set_tests_properties(bot_server PROPERTIES LABELS threads)
set_tests_properties(bot_burst PROPERTIES LABELS "threads;slow")
set_tests_properties(bot_faults PROPERTIES LABELS slow)
set_tests_properties(bot_gitea bot_action PROPERTIES LABELS once)
