# cmake -DREPORT=file -P check_resources.cmake
# Reads the output of nvcc --resource-usage, and fails on spills or too much shared memory.
cmake_minimum_required(VERSION 3.22)
set(most_shared_bytes 32768)
set(may_spill jp_repair) # serial, and only for damaged scans

file(READ ${REPORT} report)
string(REGEX MATCHALL "Compiling entry function[^\n]*\n([^\n]*(properties|stack frame|Used)[^\n]*\n)*"
  entries "${report}")
if(NOT entries)
  message(FATAL_ERROR "${REPORT} names no kernel")
endif()

foreach(entry IN LISTS entries)
  if(NOT entry MATCHES "'([^']+)' for '([^']+)'.* ([0-9]+) bytes spill stores.*Used ([0-9]+) reg")
    message(FATAL_ERROR "Cannot read this part of the report:\n${entry}")
  endif()
  set(kernel ${CMAKE_MATCH_1})
  set(title "${kernel} on ${CMAKE_MATCH_2}")
  set(spilled ${CMAKE_MATCH_3})
  set(registers ${CMAKE_MATCH_4})
  set(shared 0)
  if(entry MATCHES "([0-9]+) bytes smem")
    set(shared ${CMAKE_MATCH_1})
  endif()
  message(STATUS "${title}: ${registers} registers, ${shared} bytes shared, ${spilled} spilled")
  if(spilled GREATER 0 AND NOT kernel IN_LIST may_spill)
    message(SEND_ERROR "${title} spills ${spilled} bytes; see JP_KERNEL in dialect.h")
  endif()
  if(shared GREATER most_shared_bytes)
    message(SEND_ERROR "${title} has ${shared} bytes of shared memory")
  endif()
endforeach()
