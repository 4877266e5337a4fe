# Installs the manual pages, which help2man makes from the command's own help.
set(JETPEG_NATIVE_COMMAND $<TARGET_FILE:jetpeg_cli> CACHE STRING
  "A jetpeg command that runs on this machine, when cross-compiling")
string(CONFIGURE [=[
  find_program(help2man help2man)
  if(help2man)
    execute_process(COMMAND bash [[@PROJECT_SOURCE_DIR@/tools/manual.sh]] [[@JETPEG_NATIVE_COMMAND@]]
      [[@PROJECT_BINARY_DIR@/man1]] COMMAND_ERROR_IS_FATAL ANY)
    set(folder [[@CMAKE_INSTALL_MANDIR@]])
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
    file(INSTALL [[@PROJECT_BINARY_DIR@/man1]] DESTINATION "${folder}")
  else()
    message(WARNING "help2man was not found, so no manual pages are installed")
  endif()
]=] code @ONLY)
install(CODE "${code}")
