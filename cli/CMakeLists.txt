find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpeg_cli ${sources})
set_target_properties(jetpeg_cli PROPERTIES OUTPUT_NAME jetpeg)
target_link_libraries(jetpeg_cli PRIVATE
  jetpeg_static CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::spng Threads::Threads)
