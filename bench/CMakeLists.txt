find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpeg_bench ${sources})
set_target_properties(jetpeg_bench PROPERTIES OUTPUT_NAME jetpeg-bench)
target_include_directories(jetpeg_bench PRIVATE .)
# Both decoders are shared libraries, so that neither is called more cheaply.
target_link_libraries(jetpeg_bench PRIVATE
  jetpeg peer::turbojpeg CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

# The TurboJPEG API cannot tell its release, so it is read from the header beside the library.
target_include_directories(jetpeg_bench SYSTEM PRIVATE
  $<TARGET_PROPERTY:peer::jpeg,INTERFACE_INCLUDE_DIRECTORIES>)
