# Makes each folder of Python tests a CTest test, so that they run beside the C++ ones.
set(JETPEG_TEST_PYTHON "" CACHE FILEPATH
  "A Python that has tools/requirements.txt, for the tests that pytest runs; empty to omit them")

# add_pytest(NAME ARGUMENTS ... [THROUGH COMMAND...])
function(add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "ARGUMENTS;THROUGH")
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${test_THROUGH} ${JETPEG_TEST_PYTHON} -m pytest -q -p no:cacheprovider
      --junitxml=${results}/${name}.xml ${test_ARGUMENTS})
  set(places JETPEG=${PROJECT_BINARY_DIR}/jetpeg JETPEG_BUILD_DIR=${PROJECT_BINARY_DIR}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${places}" LABELS pytest TIMEOUT ${timeout} COST 30)
endfunction()

if(NOT JETPEG_TEST_PYTHON OR NOT JETPEG_BUILD_CLI)
  return()
endif()

if(JETPEG_BUILD_PYTHON)
  file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
  list(TRANSFORM folders REPLACE /.* "")
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders heavy release) # see `make test-python` and `make test-release`
else()
  set(folders cli)
endif()
foreach(folder IN LISTS folders)
  add_pytest(pytest_${folder} ARGUMENTS tests/${folder})
endforeach()
label_quick(pytest_cli)
if(JETPEG_BUILD_PYTHON)
  label_quick(pytest_python)
endif()
