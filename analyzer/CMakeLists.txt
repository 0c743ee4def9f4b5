# checkfail_folder(NAME [USES folder...] [PRIVATE library...]) makes a folder one library.
function(checkfail_folder name)
  cmake_parse_arguments(ARG "" "" "USES;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC sanitizers ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()

checkfail_folder(model)
checkfail_folder(text PRIVATE deps::re2)
checkfail_folder(input USES model text PRIVATE deps::archive deps::json)
checkfail_folder(parse USES model text)
checkfail_folder(rulebook USES model text)
checkfail_folder(collect USES input parse rulebook)
checkfail_folder(diagnose USES model rulebook)
checkfail_folder(machine USES model input PRIVATE deps::json Threads::Threads util)
checkfail_folder(report USES model text PRIVATE deps::json)
checkfail_folder(verify USES collect diagnose)
checkfail_folder(review USES diagnose machine report)
checkfail_folder(console USES input report)
checkfail_folder(triage USES collect review PRIVATE deps::json Threads::Threads)
checkfail_folder(draft USES triage)
checkfail_folder(cluster USES collect diagnose machine report PRIVATE deps::json Threads::Threads)

# The demangler that can be stopped midway is only in the static C++ runtime.
target_link_options(text INTERFACE -static-libstdc++)

# The rules are parsed at build time, by a program that shares the parser's object files.
add_library(document OBJECT document/toml_document.cpp document/packed_document.cpp)
target_link_libraries(document PUBLIC model PRIVATE deps::toml)
set_target_properties(document PROPERTIES UNITY_BUILD OFF)  # toml_document.cpp redefines macros.
add_executable(embed-rules document/embed_rules.cpp)
target_link_libraries(embed-rules PRIVATE document)
target_link_options(embed-rules PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(embed-rules PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/rules/*.toml)
list(TRANSFORM rule_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE rule_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/built_in_rules.cpp)
add_custom_command(OUTPUT ${embedded} COMMAND embed-rules ${embedded} ${rule_files} DEPENDS embed-rules ${rule_paths}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
target_sources(rulebook PRIVATE ${embedded} $<TARGET_OBJECTS:document>)

set(page_folder ${CMAKE_CURRENT_LIST_DIR}/triage/page)
set(embedded_page ${CMAKE_CURRENT_BINARY_DIR}/triage_page.cpp)
add_custom_command(
  OUTPUT ${embedded_page}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page_folder} -DOUTPUT=${embedded_page} -P ${page_folder}/embed.cmake
  DEPENDS ${page_folder}/page.html ${page_folder}/page.css ${page_folder}/model.js ${page_folder}/charts.js
          ${page_folder}/groups.js ${page_folder}/main.js ${page_folder}/embed.cmake)
target_sources(triage PRIVATE ${embedded_page})
# A change to a rule or to the page then compiles nothing else.
set_source_files_properties(${embedded} ${embedded_page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(checkfail ${cli_sources})
target_link_libraries(checkfail PRIVATE cluster console draft review triage verify deps::program_options)
target_compile_definitions(checkfail PRIVATE CHECKFAIL_VERSION="${PROJECT_VERSION}")
if(CHECKFAIL_STATIC)
  target_link_options(checkfail PRIVATE -static)
endif()

include(bot/bot.cmake)
