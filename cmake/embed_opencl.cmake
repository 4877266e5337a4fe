# cmake -DROOT=src -DENTRY=FILE -DOUTPUT=FILE.cpp -P embed_opencl.cmake
# Puts ENTRY into a C++ string, with each quoted include (relative to ROOT) replaced by its file.
# #line directives make a driver's log name the real files.
cmake_minimum_required(VERSION 3.22)

function(count pattern text result)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(LENGTH matches length)
  set(${result} ${length} PARENT_SCOPE)
endfunction()

# A file is left out once it has been put in for certain, which is under no #if but include guards.
function(flatten name certain result)
  set(${result} "" PARENT_SCOPE)
  get_property(settled GLOBAL PROPERTY settled)
  if(name IN_LIST settled OR name IN_LIST open)
    return()
  endif()
  if(certain)
    set_property(GLOBAL APPEND PROPERTY settled ${name})
  endif()
  list(APPEND open ${name})
  set_property(GLOBAL APPEND PROPERTY inputs "${ROOT}/${name}")

  file(READ "${ROOT}/${name}" rest)
  string(PREPEND rest "\n")
  count("\n#ifndef [A-Z0-9_]+_H\n#define " "${rest}" guards)
  set(flat "#line 1 \"${name}\"")
  set(passed "")
  while(rest MATCHES "\n#include \"([^\"]+)\"[^\n]*")
    set(directive "${CMAKE_MATCH_0}")
    set(included "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "${directive}" start)
    string(LENGTH "${directive}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    string(APPEND passed "${before}\n")

    count("\n#if" "${passed}" opened)
    count("\n#endif" "${passed}" closed)
    math(EXPR depth "${opened} - ${closed} - ${guards}")
    if(certain AND depth EQUAL 0)
      flatten(${included} TRUE inner)
    else()
      flatten(${included} FALSE inner)
    endif()
    count("\n" "${passed}\n" next_line)
    string(APPEND flat "${before}\n${inner}#line ${next_line} \"${name}\"")
  endwhile()
  set(${result} "${flat}${rest}" PARENT_SCOPE)
endfunction()

flatten(${ENTRY} TRUE source)
file(WRITE "${OUTPUT}" "namespace jetpeg::gpu::opencl {
extern const char kKernelSource[] = R\"opencl(${source})opencl\";
}
")

get_property(inputs GLOBAL PROPERTY inputs)
set(rule "${OUTPUT}:" ${inputs})
list(TRANSFORM rule REPLACE " " "\\\\ ")
list(JOIN rule " " rule)
file(WRITE "${OUTPUT}.d" "${rule}\n")
