# Third-party libraries. Each is linked statically where its distribution allows it, as Debian does, so that the
# programs start on a machine that has none of them. conda-forge has most of them as shared libraries only.

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)

# checkfail_dependency(NAME HEADER [LIBRARY [NEEDED...]]) defines deps::NAME. NEEDED is what a static LIBRARY calls.
function(checkfail_dependency name header)
  set(remedy "On Debian, scripts/setup installs what is missing; docs/install.md lists it for other systems.")
  find_path(${name}_INCLUDE_DIR ${header})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "The header ${header} was not found. ${remedy}")
  endif()
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::${name} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  if(NOT ARGN)
    set_property(GLOBAL APPEND PROPERTY BUILT_IN_FILES ${${name}_INCLUDE_DIR}/${header})
    return()
  endif()

  list(GET ARGN 0 library)
  find_library(${library}_LIBRARY NAMES lib${library}.a ${library} NAMES_PER_DIR)
  if(NOT ${library}_LIBRARY)
    message(FATAL_ERROR "The library lib${library} was not found. ${remedy}")
  endif()
  # All from one folder: archives of two distributions do not fit each other.
  cmake_path(GET ${library}_LIBRARY PARENT_PATH folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/lib\\1.a" OUTPUT_VARIABLE archives)
  foreach(archive IN LISTS archives)
    if(EXISTS ${archive})
      continue()
    elseif(CHECKFAIL_STATIC OR NOT EXISTS ${folder}/lib${library}.so)
      message(FATAL_ERROR "${archive} was not found. ${remedy} With shared libraries, set -DCHECKFAIL_STATIC=OFF.")
    endif()
    foreach(part IN LISTS ARGN)
      if(EXISTS ${folder}/lib${part}.so)
        target_link_libraries(deps::${name} INTERFACE ${folder}/lib${part}.so)
      endif()
    endforeach()
    set_property(TARGET deps::${name} PROPERTY SHARED_LIBRARY_FOLDER ${folder})
    set_property(GLOBAL APPEND PROPERTY SHARED_LIBRARY_FOLDERS ${folder})
    return()
  endforeach()
  target_link_libraries(deps::${name} INTERFACE ${archives})
  set_property(GLOBAL APPEND PROPERTY BUILT_IN_FILES ${archives})  # Their licences are installed.
endfunction()

checkfail_dependency(re2 re2/re2.h re2)
checkfail_dependency(elf gelf.h elf zstd z)
checkfail_dependency(json nlohmann/json.hpp)
if(NOT CHECKFAIL_PROBE_ONLY)
  checkfail_dependency(archive archive.h archive nettle acl lzma zstd lz4 bz2 z)
  checkfail_dependency(expat expat.h expat)
  checkfail_dependency(program_options boost/program_options.hpp boost_program_options)
  checkfail_dependency(toml toml++/toml.h)
  # Debian has no static fmt. As headers alone it adds seconds to each target, so builds that stay here link it.
  if(CHECKFAIL_SANITIZE OR CHECKFAIL_SANITIZE_THREADS)
    checkfail_dependency(fmt fmt/format.h fmt)
  else()
    checkfail_dependency(fmt fmt/format.h)
    target_compile_definitions(deps::fmt INTERFACE FMT_HEADER_ONLY)
  endif()
endif()

# RE2 releases from 2023 on are built on Abseil, and only pkg-config knows which parts they need.
file(STRINGS ${re2_INCLUDE_DIR}/re2/re2.h re2_uses_abseil REGEX "^#include .absl/")
if(re2_uses_abseil)
  pkg_check_modules(re2_package REQUIRED re2)
  set(parts ${re2_package_STATIC_LIBRARIES})
  list(FILTER parts INCLUDE REGEX "^(absl_|icu)")
  cmake_path(GET re2_LIBRARY PARENT_PATH folder)
  cmake_path(GET re2_LIBRARY EXTENSION LAST_ONLY extension)
  list(TRANSFORM parts REPLACE "(.+)" "${folder}/lib\\1${extension}")
  # One item, since CMake would otherwise merge the group's markers with those of another group.
  list(JOIN parts "," parts)
  target_link_libraries(deps::re2 INTERFACE -Wl,--push-state,--as-needed,--start-group,${parts},--end-group,--pop-state)
endif()
target_link_libraries(deps::re2 INTERFACE Threads::Threads)

# The bot finds its own libraries. This steers it to static ones, and hides the system's shared cpp-httplib.
if(CHECKFAIL_STATIC_BOT)
  list(PREPEND CMAKE_PREFIX_PATH ${CHECKFAIL_STATIC_BOT})
  set(ENV{PKG_CONFIG_LIBDIR} ${CHECKFAIL_STATIC_BOT}/lib/pkgconfig)
  set(CURL_NO_CURL_CMAKE ON)
  set(OPENSSL_USE_STATIC_LIBS ON)
  checkfail_dependency(tls openssl/ssl.h ssl crypto z)
  file(GLOB changelogs ${CHECKFAIL_STATIC_BOT}/src/*/debian/changelog)
  set_property(GLOBAL APPEND PROPERTY BUILT_IN_FILES ${changelogs})
endif()

if(CHECKFAIL_GPU_PROBES)
  # scripts/setup unpacks NVIDIA's Python packages into build/nvidia when the system has no headers.
  set(cuda_hints ${PROJECT_SOURCE_DIR}/build/nvidia/nvidia/cu13 ${PROJECT_SOURCE_DIR}/build/nvidia/nvidia/cudnn
                 $ENV{CUDNN_HOME} $ENV{CUDA_HOME} /usr/local/cuda)
  # The other suffixes are those of pip's build environment and of conda-forge's CUDA packages.
  find_path(CUDA_INCLUDE_DIR cuda.h HINTS ${cuda_hints}
            PATH_SUFFIXES include nvidia/cu13/include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${cuda_hints} PATH_SUFFIXES include nvidia/cudnn/include)
  if(NOT CUDA_INCLUDE_DIR OR NOT CUDNN_INCLUDE_DIR)
    message(FATAL_ERROR "cuda.h or cudnn.h was not found. Run scripts/setup to get them, "
                        "or configure with -DCHECKFAIL_GPU_PROBES=OFF to build without the GPU probes.")
  endif()
  add_library(deps::cuda_headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::cuda_headers SYSTEM INTERFACE ${CUDNN_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
  # For the tests only.
  find_file(CUDNN_9_LIBRARY libcudnn.so.9 HINTS ${CUDNN_INCLUDE_DIR}/.. ${cuda_hints}
            PATH_SUFFIXES lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()

# Linked by everything but the probe, which must bring no runtime of its own into the libraries it tests.
add_library(sanitizers INTERFACE)
if(CHECKFAIL_SANITIZE)
  set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(sanitizers INTERFACE ${sanitize})
  target_link_options(sanitizers INTERFACE ${sanitize} $<$<CXX_COMPILER_ID:GNU>:-static-libasan -static-libubsan>)
elseif(CHECKFAIL_SANITIZE_THREADS)
  target_compile_options(sanitizers INTERFACE -fsanitize=thread)
  target_link_options(sanitizers INTERFACE -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-static-libtsan>)
endif()
if(CHECKFAIL_FUZZ)
  target_compile_options(sanitizers INTERFACE -fsanitize=fuzzer-no-link)
  target_link_options(sanitizers INTERFACE -fsanitize=fuzzer-no-link)
endif()
