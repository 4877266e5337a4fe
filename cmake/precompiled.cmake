# Most of the time to compile a file goes to the system's headers. Only those are precompiled, so
# that editing one of the project's rebuilds no more than it must.
set(standard_headers <algorithm> <array> <atomic> <chrono> <condition_variable> <functional> <map>
  <memory> <mutex> <optional> <span> <stdexcept> <string> <thread> <variant> <vector>)

# For C++ only, since some targets also have C sources.
function(precompile target)
  set(headers ${standard_headers} ${ARGN})
  list(TRANSFORM headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
