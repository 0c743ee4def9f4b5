# Fails if one of FILES includes a project header that is not in ALLOWED: cmake -DFILES=... -DALLOWED=... -P this
cmake_minimum_required(VERSION 3.22)

foreach(file IN LISTS FILES)
  file(STRINGS ${file} includes REGEX "^ *# *include *\"")
  list(TRANSFORM includes REPLACE "^[^\"]*\"([^\"]*)\".*" "\\1")
  foreach(header IN LISTS includes)
    if(NOT header IN_LIST ALLOWED)
      message(SEND_ERROR "${file} may not include ${header}. analyzer/CMakeLists.txt says which folders each one uses.")
    endif()
  endforeach()
endforeach()
