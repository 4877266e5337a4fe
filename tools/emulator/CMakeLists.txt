# The CUDA emulator (docs/emulator.md): a libcuda.so.1 and ptx-run, alone in a folder that can be
# copied anywhere, and where no other program finds that driver.
find_package(CLI11 REQUIRED)
find_package(CUDAToolkit REQUIRED QUIET)
find_package(Threads REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulator)

file(GLOB machine CONFIGURE_DEPENDS machine/*.cpp)
file(GLOB others CONFIGURE_DEPENDS driver/*.cpp ptx/*.cpp)
add_library(jetpeg_emulator SHARED ${machine} ${others})
set_target_properties(jetpeg_emulator PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
# Its calls to itself stay inside it, and so can be inlined.
target_compile_options(jetpeg_emulator PRIVATE -fno-semantic-interposition)
target_link_options(jetpeg_emulator PRIVATE LINKER:-Bsymbolic)
target_include_directories(jetpeg_emulator PUBLIC .)
target_include_directories(jetpeg_emulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(jetpeg_emulator PRIVATE Threads::Threads)
# The machine checks the kernels' accesses itself, and is too slow unless it is vectorised.
set_source_files_properties(${machine} PROPERTIES
  COMPILE_OPTIONS "-O3;-g0;-fwrapv;-fno-sanitize=all;-U_GLIBCXX_ASSERTIONS")
set_source_files_properties(${others} PROPERTIES COMPILE_OPTIONS -O1) # they take little time
# This halves the time to compile the machine, and gives its other form a test.
if(JETPEG_SANITIZE)
  target_compile_definitions(jetpeg_emulator PRIVATE JETPEG_WITHOUT_AVX2)
endif()

add_executable(ptx-run main.cpp)
target_compile_options(ptx-run PRIVATE -O0) # CLI11 takes long to optimise
target_link_libraries(ptx-run PRIVATE jetpeg_emulator CLI11::CLI11)
set_target_properties(ptx-run PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
# An RPATH, unlike a RUNPATH, wins over a real driver on LD_LIBRARY_PATH.
target_link_options(jetpeg_emulator INTERFACE LINKER:--disable-new-dtags)
