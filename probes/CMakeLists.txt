if(CHECKFAIL_PREBUILT_PROBE)
  add_executable(checkfail-probe IMPORTED GLOBAL)
  set_property(TARGET checkfail-probe PROPERTY IMPORTED_LOCATION ${CHECKFAIL_PREBUILT_PROBE})
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp python/*.cpp ../analyzer/packages/metadata/*.cpp)
if(CHECKFAIL_GPU_PROBES)
  file(GLOB gpu_sources CONFIGURE_DEPENDS gpu/*.cpp)
endif()

# It links no CUDA library, and only glibc dynamically, so that it does not affect the libraries under test.
add_executable(checkfail-probe ${sources} ${gpu_sources})
target_include_directories(checkfail-probe PRIVATE . ../analyzer)
target_link_libraries(checkfail-probe PRIVATE deps::json deps::elf deps::re2 ${CMAKE_DL_LIBS})
target_link_options(checkfail-probe PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
if(CHECKFAIL_GPU_PROBES)
  target_link_libraries(checkfail-probe PRIVATE deps::cuda_headers)
  target_compile_definitions(checkfail-probe PRIVATE CHECKFAIL_GPU_PROBES)
  # The probe carries this library inside it, and loads it from memory. It needs no other, not even the C library.
  add_library(inert_driver MODULE inert_driver/inert_driver.cpp)
  set_target_properties(inert_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} CXX_VISIBILITY_PRESET default)
  target_link_options(inert_driver PRIVATE -nostdlib -s -Wl,-soname,libcuda.so.1)
  add_dependencies(checkfail-probe inert_driver)
  embed_files(checkfail-probe gpu/embedded_files.h inert_driver_files ${CMAKE_CURRENT_BINARY_DIR}/libinert_driver.so)
endif()

# An RPATH in the probe would change which cuDNN it finds, and conda-forge's compilers always add one.
get_target_property(re2_folder deps::re2 SHARED_LIBRARY_FOLDER)
get_target_property(elf_folder deps::elf SHARED_LIBRARY_FOLDER)
set(shared_folders ${re2_folder} ${elf_folder})
list(FILTER shared_folders EXCLUDE REGEX NOTFOUND)
set_property(TARGET checkfail-probe PROPERTY SHARED_LIBRARY_FOLDERS ${shared_folders})
if(shared_folders)
  message(WARNING "There is no static RE2 or libelf, so this checkfail-probe needs shared ones, and RE2 brings its "
                  "libstdc++ into the libraries under test. docs/install.md explains the consequences.")
endif()
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
if(shared_folders OR EXISTS ${compiler_folder}/../conda-meta)
  find_program(PATCHELF patchelf HINTS ${compiler_folder} REQUIRED)
  add_custom_command(
    TARGET checkfail-probe POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPATCHELF=${PATCHELF} -DPROGRAM=$<TARGET_FILE:checkfail-probe>
            "-DFOLDERS=${shared_folders}" -P ${PROJECT_SOURCE_DIR}/cmake/pin_libraries.cmake)
endif()
