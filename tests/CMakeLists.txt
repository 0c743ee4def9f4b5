# Labels choose where a test runs (see CMakePresets.json):
#   threads   also under TSan
#   slow      not in `scripts/test quick`
#   once      only in the whole release run: it drives another big program, and other suites sanitize our side of it

find_package(Catch2 REQUIRED)
find_package(glog REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC collect diagnose machine report review verify Catch2::Catch2 deps::json)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
                                               $<$<BOOL:${CHECKFAIL_GPU_PROBES}>:CHECKFAIL_GPU_PROBES>)
# Optimising the tests would take longer than running them.
target_compile_options(test_support PUBLIC -O0)

# One program, and one CTest test for each folder: its cases are tagged with the folder's name.
set(folders text input parse rulebook collect diagnose machine report corpus end_to_end)
if(CHECKFAIL_SANITIZE_THREADS)
  set(folders machine end_to_end)
endif()
add_executable(checkfail-tests main.cpp)
set_target_properties(checkfail-tests PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(checkfail-tests PRIVATE test_support deps::re2)
set_target_properties(checkfail-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  target_sources(checkfail-tests PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
  add_test(NAME ${folder} COMMAND checkfail-tests [${folder}])
endforeach()
add_test(NAME rules COMMAND checkfail rules check)
add_test(NAME expect COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/expect_test.sh)
add_test(NAME transparency COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/transparency_test.py)
set_tests_properties(transparency PROPERTIES ENVIRONMENT CHECKFAIL=$<TARGET_FILE:checkfail> TIMEOUT 900)
set_tests_properties(machine end_to_end PROPERTIES LABELS threads)
# A sanitizer's shadow memory does not fit under a cap on address space.
if(NOT CHECKFAIL_SANITIZE AND NOT CHECKFAIL_SANITIZE_THREADS)
  add_test(NAME hostile COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/limits/hostile.sh $<TARGET_FILE:checkfail>)
  set_tests_properties(hostile PROPERTIES LABELS slow)
endif()
foreach(folder triage cluster bot packaging)
  include(${folder}/tests.cmake)
endforeach()

if(NOT CHECKFAIL_GPU_PROBES)
  return()
endif()

# Stand-ins for the libraries that need a GPU. They are never installed, and prove nothing about hardware.
function(stand_in name soname)
  add_library(stand_in_${name} MODULE stand_ins/${name}.cpp)
  target_link_libraries(stand_in_${name} PRIVATE deps::cuda_headers)
  set_target_properties(stand_in_${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname}
                                                    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
endfunction()
stand_in(cuda libcuda.so.1)
stand_in(nvml libnvidia-ml.so.1)
stand_in(cublas libcublas.so.12)
stand_in(cudnn libcudnn.so.7)
target_compile_definitions(stand_in_cudnn PRIVATE STAND_IN_VERSION=7605)
stand_in(cudnn_backend libcudnn.so.8)
target_sources(stand_in_cudnn_backend PRIVATE stand_ins/cudnn.cpp)
target_compile_definitions(stand_in_cudnn_backend PRIVATE STAND_IN_VERSION=8907)
set_property(TARGET stand_in_cudnn_backend APPEND_STRING PROPERTY LIBRARY_OUTPUT_DIRECTORY /cudnn8)

# The same program three times, to differ in where the loader looks.
foreach(variant plain rpath runpath)
  add_executable(opens-cudnn-${variant} end_to_end/opens_cudnn.cpp)
  target_link_libraries(opens-cudnn-${variant} PRIVATE glog::glog ${CMAKE_DL_LIBS})
  set_target_properties(opens-cudnn-${variant} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_options(opens-cudnn-rpath PRIVATE -Wl,--disable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR}/stand_ins)
target_link_options(opens-cudnn-runpath PRIVATE -Wl,--enable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR}/stand_ins)

file(GLOB scripts CONFIGURE_DEPENDS end_to_end/*_test.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND bash ${script} $<TARGET_FILE:checkfail> ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME real_cudnn COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end/real_cudnn.sh $<TARGET_FILE:checkfail>
                                 $<TARGET_FILE:opens-cudnn-plain> ${CUDNN_9_LIBRARY})
set_tests_properties(real_cudnn PROPERTIES SKIP_RETURN_CODE 77 LABELS slow)
set_tests_properties(device_test PROPERTIES LABELS slow)
