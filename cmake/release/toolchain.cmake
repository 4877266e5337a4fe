# Builds binaries that need only the system's C library, with what `tools/setup.sh release` has put
# into build/release. The environment's JETPEG_TARGET is linux-64, linux-aarch64 or osx-arm64.
set(target $ENV{JETPEG_TARGET})
cmake_path(SET release NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/release)
set(JETPEG_PORTABLE ON)
set(JETPEG_LICENCES ${release}/${target}/licences)

if(target STREQUAL "osx-arm64")
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_SYSTEM_VERSION 23.0.0) # macOS 14
  set(CMAKE_SYSTEM_PROCESSOR arm64)
  file(GLOB zig ${release}/zig/lib/*/site-packages/ziglang/zig)
  set(CMAKE_C_COMPILER ${zig} cc --target=aarch64-macos.14.0)
  set(CMAKE_CXX_COMPILER ${zig} c++ --target=aarch64-macos.14.0)
  set(CMAKE_C_FLAGS_INIT -g0)
  set(CMAKE_CXX_FLAGS_INIT -g0)
  find_program(CMAKE_AR llvm-ar-19 REQUIRED)
  find_program(CMAKE_RANLIB llvm-ranlib-19 REQUIRED)
  find_program(CMAKE_STRIP llvm-strip-19 REQUIRED)
  find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19 REQUIRED)
  # So that no file is edited after the linker has signed it.
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
else()
  set(processor x86_64)
  if(target STREQUAL "linux-aarch64")
    set(processor aarch64)
    set(CMAKE_SYSTEM_NAME Linux)
    set(CMAKE_SYSTEM_PROCESSOR aarch64)
  endif()
  set(CMAKE_C_COMPILER ${release}/compilers/bin/${processor}-conda-linux-gnu-gcc)
  set(CMAKE_CXX_COMPILER ${release}/compilers/bin/${processor}-conda-linux-gnu-g++)
  # The systems that have glibc 2.28 have too old a C++ library. Their libgcc_s must stay in use,
  # since it is what unwinds a thread that Python ends.
  # GCC's own specs leave out the search path to conda's folder that conda's add.
  file(GLOB specs ${release}/compilers/lib/gcc/${processor}-*/*/builtin.specs)
  foreach(kind EXE MODULE SHARED)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-static-libstdc++ -specs=${specs} -Wl,--gc-sections,--strip-debug")
  endforeach()
  set(CUDAToolkit_ROOT ${release}/cuda)
  file(GLOB backtrace /usr/lib/gcc*/${processor}-linux-gnu/*/libbacktrace.a)
  list(POP_BACK backtrace JETPEG_BACKTRACE_LIBRARY)
  cmake_path(REPLACE_FILENAME JETPEG_BACKTRACE_LIBRARY include
    OUTPUT_VARIABLE JETPEG_BACKTRACE_INCLUDE_DIR)
endif()

# Nothing of the building machine's may be found.
file(GLOB headers ${release}/headers/*/usr)
set(CMAKE_PREFIX_PATH ${release}/${target}/libraries ${headers} ${release}/${target}/zlib)
cmake_path(REPLACE_FILENAME release wheel-tools OUTPUT_VARIABLE python_tools)
set(CMAKE_FIND_ROOT_PATH ${release} ${python_tools})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
