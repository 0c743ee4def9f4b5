# What `cmake --install` installs, and so what the tarball, the .deb and the wheel hold.

# Side by side: checkfail looks for the probe in its own folder.
foreach(program IN LISTS programs)
  get_target_property(prebuilt ${program} IMPORTED)
  if(prebuilt)
    install(PROGRAMS $<TARGET_FILE:${program}> TYPE BIN)
  else()
    install(TARGETS ${program})
  endif()
  configure_file(packaging/man/${program}.1 man/${program}.1 @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/man/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  if(NOT program STREQUAL checkfail-probe)
    install(FILES packaging/completions/${program}.bash RENAME ${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install(FILES packaging/completions/${program}.zsh RENAME _${program}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  endif()
endforeach()

install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET checkfail-bot)
  install(FILES packaging/checkfail-bot.service TYPE DOC OPTIONAL)
endif()

# The licences of the libraries that are inside the programs, from the Debian packages that they came in.
find_program(DPKG_QUERY dpkg-query)
get_property(built_in GLOBAL PROPERTY BUILT_IN_FILES)
if(DPKG_QUERY AND re2_INCLUDE_DIR STREQUAL /usr/include)
  set(runtimes libstdc++.a libgcc.a)
  if(CHECKFAIL_STATIC)
    list(APPEND runtimes libc.a)
  endif()
  foreach(runtime IN LISTS runtimes)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime} OUTPUT_VARIABLE file
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND built_in ${file})
  endforeach()
  list(REMOVE_DUPLICATES built_in)
  set(licences ${PROJECT_BINARY_DIR}/third-party)
  add_custom_command(
    OUTPUT ${licences}/README VERBATIM
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/gather-licences ${licences} ${built_in}
    DEPENDS packaging/gather-licences ${built_in}
    COMMENT "Gathering the licences of the built-in libraries")
  target_sources(programs PRIVATE ${licences}/README)
  install(DIRECTORY ${licences} TYPE DOC)
endif()
