option(CHECKFAIL_BOT "Build checkfail-bot, which needs libcurl, cpp-httplib and OpenSSL" ON)
if(NOT CHECKFAIL_BOT)
  return()
endif()

# Unlike the other dependencies these are linked dynamically, so that the system's security updates reach them.
find_package(CURL 7.68)
find_package(OpenSSL COMPONENTS Crypto)
# Debian splits cpp-httplib into a header and a library, whose options only pkg-config knows. Elsewhere it is a header.
if(PkgConfig_FOUND)
  pkg_check_modules(httplib_package QUIET IMPORTED_TARGET cpp-httplib)
endif()
find_path(httplib_INCLUDE_DIR httplib.h)
if(NOT CURL_FOUND OR NOT OPENSSL_FOUND OR NOT (httplib_package_FOUND OR httplib_INCLUDE_DIR))
  message(FATAL_ERROR "libcurl, cpp-httplib or OpenSSL was not found. Run scripts/setup to install what is missing, "
                      "or configure with -DCHECKFAIL_BOT=OFF to build without checkfail-bot.")
endif()

checkfail_folder(bot PROGRAM USES engine history PRIVATE deps::json deps::program_options CURL::libcurl
                 OpenSSL::Crypto Threads::Threads)
add_executable(checkfail-bot)
target_link_libraries(checkfail-bot PRIVATE bot)
if(httplib_package_FOUND)
  target_link_libraries(bot PRIVATE PkgConfig::httplib_package)
else()
  target_include_directories(bot SYSTEM PRIVATE ${httplib_INCLUDE_DIR})
endif()
target_compile_definitions(bot PRIVATE CHECKFAIL_VERSION="${PROJECT_VERSION}")
