"""A driver may wait for all of a device's work before it frees memory."""

import os
import shutil
import subprocess

import pytest
from cli_support import put
from python_support import needs_linux, python

# Once told to, it holds the next release until another thread lets it go.
SLOW_DRIVER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>
volatile int holds, is_holding;
int clReleaseMemObject(void* memory) {
  if (__sync_lock_test_and_set(&holds, 0)) {
    for (is_holding = 1; is_holding;) usleep(1000);
  }
  return ((int (*)(void*))dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), __func__))(memory);
}
"""
PROGRAM = """
import ctypes, threading, time, jetpeg
holds, is_holding = (ctypes.c_int.in_dll(ctypes.CDLL(None), n) for n in ("holds", "is_holding"))
def make_and_drop():  # without the GIL, an object is freed on the thread that made it
    result = jetpeg.decode("a.jpg", device="opencl")
    holds.value = 1
    del result
dropping = threading.Thread(target=make_and_drop)
dropping.start()
while not is_holding.value:
    time.sleep(0.001)
assert (jetpeg.decode("a.jpg", device="opencl").numpy() == jetpeg.decode("a.jpg")).all()
is_holding.value = 0
dropping.join()
"""


@needs_linux
@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
@pytest.mark.parametrize("device", ["opencl"], indirect=True)
def test_dropping_a_result_holds_up_no_other_thread(device, tmp_path):
    put("a.jpg")
    source = put("driver.c", SLOW_DRIVER.encode())
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", "driver.so"], check=True)
    done = python(PROGRAM, env=os.environ | {"LD_PRELOAD": str(tmp_path / "driver.so")})
    assert done.returncode == 0, done.stderr
