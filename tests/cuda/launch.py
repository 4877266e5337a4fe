"""launch.py FATBIN KERNEL [--other-stream]: runs one of kernels.cu and prints its words.

With --other-stream, the words are read on a stream that does not wait for the kernel.
"""

import sys
from ctypes import CDLL, addressof, byref, c_size_t, c_uint32, c_void_p
from pathlib import Path

NON_BLOCKING = 1

cuda = CDLL("libcuda.so.1")
context, module, kernel, memory, stream = (c_void_p() for _ in range(5))
words, size = (c_uint32 * 64)(*range(64)), c_size_t(256)
reader = stream if "--other-stream" in sys.argv else None
for name, *arguments in [
    ("cuInit", 0),
    ("cuDevicePrimaryCtxRetain", byref(context), 0),
    ("cuCtxPushCurrent_v2", context),
    ("cuModuleLoadData", byref(module), Path(sys.argv[1]).read_bytes()),
    ("cuModuleGetFunction", byref(kernel), module, sys.argv[2].encode()),
    ("cuStreamCreate", byref(stream), NON_BLOCKING),
    ("cuMemAlloc_v2", byref(memory), size),
    ("cuMemcpyHtoDAsync_v2", memory, words, size, None),
    ("cuLaunchKernel", kernel, 1, 1, 1, 64, 1, 1, 0, None, (c_void_p * 1)(addressof(memory)), None),
    ("cuMemcpyDtoHAsync_v2", words, memory, size, reader),
    ("cuStreamSynchronize", reader),
]:
    if error := getattr(cuda, name)(*arguments):
        sys.exit(f"{name}: error {error}")
print(*words)
