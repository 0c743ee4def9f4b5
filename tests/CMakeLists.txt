# Labels choose where a test runs (see CMakePresets.json):
#   threads   also under TSan
#   slow      not in `scripts/test quick`
#   once      only in the whole release run: it starts big or many programs, and other suites sanitize the same code

find_package(Catch2 REQUIRED)
find_package(glog REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC authoring job slurm Catch2::Catch2 deps::json)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
                                               $<$<BOOL:${CHECKFAIL_GPU_PROBES}>:CHECKFAIL_GPU_PROBES>)
# Optimising the tests would take longer than running them.
target_compile_options(test_support PUBLIC -O0)

# One program, and one CTest test for each folder: its cases are tagged with the folder's name.
set(folders unit/text unit/search unit/input unit/parse unit/packages unit/rulebook unit/collect unit/diagnose unit/probing unit/job
            unit/report unit/slurm unit/stacks e2e/corpus e2e/cli e2e/run e2e/probes)
if(CHECKFAIL_SANITIZE_THREADS)
  set(folders unit/job e2e/cli e2e/run e2e/probes)
endif()
add_library(catch_main OBJECT main.cpp)  # Apart, since sanitizing Catch2 itself would take half a minute.
target_link_libraries(catch_main PRIVATE Catch2::Catch2)
target_compile_options(catch_main PRIVATE -O0)
add_executable(checkfail-tests $<TARGET_OBJECTS:catch_main>)
set_target_properties(checkfail-tests PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(checkfail-tests PRIVATE test_support deps::re2)
set_target_properties(checkfail-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  cmake_path(GET folder PARENT_PATH kind)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  target_sources(checkfail-tests PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  add_test(NAME ${kind}_${name} COMMAND checkfail-tests [${name}])
endforeach()
add_test(NAME rules COMMAND checkfail rules check)
add_test(NAME layering COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/e2e/build/layering_test.sh ${CMAKE_COMMAND}
                               $<TARGET_FILE_DIR:checkfail>)
add_test(NAME expect COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/expect_test.sh)
add_test(NAME transparency COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/run/transparency_test.py)
set_tests_properties(transparency PROPERTIES ENVIRONMENT CHECKFAIL=$<TARGET_FILE:checkfail> TIMEOUT 900 LABELS once)
add_test(NAME fixes COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/fixes/fixes_test.py)
set_tests_properties(fixes PROPERTIES ENVIRONMENT CHECKFAIL=$<TARGET_FILE:checkfail> LABELS "once;slow" COST 60)
add_test(NAME live COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/live/live_test.py)
set_tests_properties(live PROPERTIES ENVIRONMENT CHECKFAIL=$<TARGET_FILE:checkfail> LABELS "once;slow" COST 60)
set_tests_properties(unit_job e2e_cli e2e_run e2e_probes PROPERTIES LABELS threads)
# The longest start first.
set_tests_properties(e2e_cli e2e_run e2e_probes PROPERTIES COST 50)
# A sanitizer's shadow memory does not fit under a cap on address space.
if(NOT CHECKFAIL_SANITIZE AND NOT CHECKFAIL_SANITIZE_THREADS)
  add_test(NAME hostile COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/e2e/limits/hostile.sh $<TARGET_FILE:checkfail>)
  set_tests_properties(hostile PROPERTIES LABELS slow COST 100)
endif()
foreach(folder triage slurm bot packaging integrations)
  include(e2e/${folder}/tests.cmake)
endforeach()

if(NOT CHECKFAIL_GPU_PROBES)
  return()
endif()

# Mocks for the libraries that need a GPU. They are never installed, and prove nothing about hardware.
function(mock name soname)
  add_library(mock_${name} MODULE mocks/${name}.cpp)
  target_link_libraries(mock_${name} PRIVATE deps::cuda_headers)
  set_target_properties(mock_${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${soname}
                                                    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mocks)
endfunction()
mock(cuda libcuda.so.1)
mock(nvml libnvidia-ml.so.1)
# Not every toolkit has nvml.h, so scripts/setup unpacks NVIDIA's Python package of it into the user's cache.
find_path(NVML_INCLUDE_DIR nvml.h HINTS $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache ${CUDA_INCLUDE_DIR}
          PATH_SUFFIXES checkfail/nvml/nvidia/cu13/include)
if(NOT NVML_INCLUDE_DIR)
  message(FATAL_ERROR "The tests need nvml.h. Run `scripts/setup quick` to get it, or set NVML_INCLUDE_DIR.")
endif()
target_include_directories(mock_nvml SYSTEM PRIVATE ${NVML_INCLUDE_DIR})
mock(cublas libcublas.so.12)
mock(cudnn libcudnn.so.7)
target_compile_definitions(mock_cudnn PRIVATE MOCK_VERSION=7605)
mock(cudnn_backend libcudnn.so.8)
target_sources(mock_cudnn_backend PRIVATE mocks/cudnn.cpp)
target_compile_definitions(mock_cudnn_backend PRIVATE MOCK_VERSION=8907)
set_property(TARGET mock_cudnn_backend APPEND_STRING PROPERTY LIBRARY_OUTPUT_DIRECTORY /cudnn8)

# The same program three times, to differ in where the loader looks.
foreach(variant plain rpath runpath)
  add_executable(opens-cudnn-${variant} e2e/probes/opens_cudnn.cpp)
  target_link_libraries(opens-cudnn-${variant} PRIVATE glog::glog ${CMAKE_DL_LIBS})
  set_target_properties(opens-cudnn-${variant} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_options(opens-cudnn-rpath PRIVATE -Wl,--disable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR}/mocks)
target_link_options(opens-cudnn-runpath PRIVATE -Wl,--enable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR}/mocks)

file(GLOB scripts CONFIGURE_DEPENDS e2e/probes/*_test.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND bash ${script} $<TARGET_FILE:checkfail> ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(ssh_test PROPERTIES LABELS once)

add_test(NAME real_cudnn COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/e2e/probes/real_cudnn.sh $<TARGET_FILE:checkfail>
                                 $<TARGET_FILE:opens-cudnn-plain> ${CUDNN_9_LIBRARY})
set_tests_properties(real_cudnn PROPERTIES SKIP_RETURN_CODE 77 LABELS slow COST 50)
set_tests_properties(device_test PROPERTIES LABELS slow COST 50)
add_test(NAME deviceless COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/probes/deviceless_test.py)
set_tests_properties(deviceless PROPERTIES LABELS "once;slow" COST 60 SKIP_RETURN_CODE 77
                                           ENVIRONMENT "CHECKFAIL=$<TARGET_FILE:checkfail>;CUDNN=${CUDNN_9_LIBRARY}")
add_test(NAME gpu_check COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/probes/gpu_check_test.py)
set_tests_properties(gpu_check PROPERTIES LABELS "once;slow" COST 60 ENVIRONMENT
                     "CHECKFAIL=$<TARGET_FILE:checkfail>;MOCKS=${CMAKE_CURRENT_BINARY_DIR}/mocks;CUDNN=${CUDNN_9_LIBRARY}")
