# checkfail_folder(FOLDER [USES folder...] [PRIVATE library...] [EXCEPT subfolder]) makes a folder one library.
# It may include only its own headers, and those of the folders that it uses, directly or not.
function(checkfail_folder folder)
  cmake_parse_arguments(ARG "PROGRAM" "EXCEPT" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.h)
  if(ARG_EXCEPT)
    list(FILTER files EXCLUDE REGEX "^${folder}/${ARG_EXCEPT}/")
  endif()
  string(REPLACE / _ name ${folder})
  string(REPLACE / _ used "${ARG_USES}")
  if(ARG_PROGRAM)
    add_library(${name} OBJECT ${files})
  else()
    add_library(${name} STATIC ${files})
  endif()
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC sanitizers deps::fmt ${used} PRIVATE ${ARG_PRIVATE})

  set(headers ${files})
  list(FILTER headers INCLUDE REGEX "\\.h$")
  foreach(other IN LISTS used)
    get_target_property(more ${other} ALLOWED_HEADERS)
    list(APPEND headers ${more})
  endforeach()
  list(REMOVE_DUPLICATES headers)
  set_property(TARGET ${name} PROPERTY ALLOWED_HEADERS ${headers})
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}.layering)
  add_custom_command(
    OUTPUT ${stamp} DEPENDS ${files} ${layering_check} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${headers}" -P ${layering_check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp})
  target_sources(${name} PRIVATE ${stamp})
endfunction()
set(layering_check ${PROJECT_SOURCE_DIR}/cmake/check_layering.cmake)

checkfail_folder(model)
checkfail_folder(text PRIVATE deps::json deps::re2)
checkfail_folder(search USES text PRIVATE deps::re2)
checkfail_folder(input USES model search PRIVATE deps::archive deps::expat deps::json)
checkfail_folder(parse USES model search)
checkfail_folder(packages USES model search PRIVATE deps::re2 deps::json)
checkfail_folder(rulebook USES packages EXCEPT packing)
checkfail_folder(stacks USES rulebook PRIVATE deps::json)
checkfail_folder(collect USES input parse stacks PRIVATE deps::json)
checkfail_folder(diagnose USES rulebook)
checkfail_folder(report USES input PRIVATE deps::json)
checkfail_folder(probing USES diagnose report EXCEPT launch)
checkfail_folder(engine USES collect probing)
checkfail_folder(history USES rulebook report PRIVATE deps::json)
checkfail_folder(triage USES engine history PRIVATE deps::json Threads::Threads)
checkfail_folder(authoring USES triage PRIVATE deps::json)

# These start or read processes, so the bot and triage do not use them.
checkfail_folder(probing/launch USES input packages PRIVATE deps::json)
checkfail_folder(live USES probing/launch stacks PRIVATE deps::elf Threads::Threads)
checkfail_folder(job USES live PRIVATE Threads::Threads util)
checkfail_folder(slurm USES triage live PRIVATE deps::json Threads::Threads)
checkfail_folder(mcp USES probing/launch report PRIVATE deps::json Threads::Threads)
checkfail_folder(cli PROGRAM USES authoring job mcp slurm PRIVATE deps::json deps::program_options)

# Every start loads the rules and builds their search tables, which takes most of the sanitized tests' time.
if(CHECKFAIL_SANITIZE OR CHECKFAIL_SANITIZE_THREADS)
  foreach(target text search rulebook)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endif()

# The demangler that can be stopped midway is only in the static C++ runtime.
target_link_options(search INTERFACE -static-libstdc++)

# The rules are parsed at build time, by a program that shares the parser's object files.
add_library(document OBJECT rulebook/packing/toml_document.cpp rulebook/packing/packed_document.cpp)
target_link_libraries(document PUBLIC model PRIVATE deps::toml)
set_target_properties(document PROPERTIES UNITY_BUILD OFF)  # toml_document.cpp redefines macros.
add_executable(embed-rules rulebook/packing/embed_rules.cpp)
target_link_libraries(embed-rules PRIVATE document)
target_link_options(embed-rules PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(embed-rules PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/rules/*.toml)
list(TRANSFORM rule_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE rule_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_rules.cpp)
add_custom_command(OUTPUT ${embedded} COMMAND embed-rules ${embedded} ${rule_files} DEPENDS embed-rules ${rule_paths}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
target_sources(rulebook PRIVATE ${embedded} $<TARGET_OBJECTS:document>)

file(GLOB release_tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/releases/*.txt)
embed_files(packages packages/catalog.h release_tables ${release_tables})
embed_files(probing_launch probing/launch/overlay.h overlay_script ${CMAKE_CURRENT_SOURCE_DIR}/probing/launch/overlay.py)

set(page_folder ${CMAKE_CURRENT_LIST_DIR}/triage/output/page)
set(embedded_page ${CMAKE_CURRENT_BINARY_DIR}/triage_page.cpp)
add_custom_command(
  OUTPUT ${embedded_page}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page_folder} -DOUTPUT=${embedded_page} -P ${page_folder}/embed.cmake
  DEPENDS ${page_folder}/page.html ${page_folder}/page.css ${page_folder}/model.js ${page_folder}/charts.js
          ${page_folder}/groups.js ${page_folder}/main.js ${page_folder}/embed.cmake)
target_sources(triage PRIVATE ${embedded_page})
# A change to a rule or to the page then compiles nothing else.
set_source_files_properties(${embedded} ${embedded_page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(checkfail)
target_link_libraries(checkfail PRIVATE cli)
target_compile_definitions(cli PRIVATE CHECKFAIL_VERSION="${PROJECT_VERSION}")
if(CHECKFAIL_STATIC)
  target_link_options(checkfail PRIVATE -static)
endif()

include(bot/bot.cmake)
