add_library(jetpeg_every_kind STATIC every_kind.cpp)
target_link_libraries(jetpeg_every_kind PUBLIC jetpeg_test_support PRIVATE peer::jpeg)
compile_quickly(jetpeg_every_kind)

add_library(jetpeg_fuzz_targets STATIC
  agreement.cpp decode.cpp device.cpp encode.cpp options.cpp parser.cpp seeds.cpp
  metadata.cpp stream.cpp threads.cpp transform.cpp)
target_link_libraries(jetpeg_fuzz_targets PUBLIC jetpeg_every_kind jetpeg)
if(NOT JETPEG_BUILD_FUZZERS)
  compile_quickly(jetpeg_fuzz_targets) # replaying is over in seconds, however it is compiled
endif()

add_test_folder(jetpeg_fuzz_replay_tests replay jetpeg_test_main jetpeg_fuzz_targets)
target_compile_definitions(jetpeg_fuzz_replay_tests
  PRIVATE JETPEG_FUZZ_FINDS="${CMAKE_CURRENT_SOURCE_DIR}/finds")
takes_seconds(jetpeg_fuzz_replay_tests 15)

# Known to every build, so that clang-tidy sees them.
add_executable(jetpeg_fuzz EXCLUDE_FROM_ALL entry.cpp)
target_link_libraries(jetpeg_fuzz PRIVATE jetpeg_fuzz_targets)
target_link_options(jetpeg_fuzz PRIVATE -fsanitize=fuzzer)
add_executable(jetpeg_fuzz_seeds EXCLUDE_FROM_ALL write_seeds.cpp)
target_link_libraries(jetpeg_fuzz_seeds PRIVATE jetpeg_fuzz_targets)
