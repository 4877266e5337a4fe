#include "os/memory.h"

#include <cstdlib>
#include <new>

namespace jetpeg::os {

void* allocate_aligned(size_t bytes, size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  return memory;
}

void free_aligned(void* memory) { std::free(memory); }

}  // namespace jetpeg::os
