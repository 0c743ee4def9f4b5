# embed_files(TARGET HEADER FUNCTION FILE...) defines a function that returns each file's name and bytes. The assembler
# copies them into the program, where a file costs nothing until it is read.
function(embed_files target header function)
  set(source "#include \"${header}\"\n\n")
  set(rows "")
  set(index 0)
  foreach(path IN LISTS ARGN)
    set(symbol ${function}_${index})
    cmake_path(GET path FILENAME name)
    string(APPEND source "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end: .popsection)\");\n"
                         "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  string(APPEND source "\nstd::vector<std::pair<std::string_view, std::string_view>> checkfail::${function}() {\n"
                       "  return {\n${rows}  };\n}\n")
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT "${source}" @ONLY)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
