import jetpeg
import pytest


@pytest.fixture(params=["cpu", "opencl", "cuda"])
def device(request):
    if not any(found.backend == request.param for found in jetpeg.devices()):
        pytest.skip(f"no {request.param} device")
    return request.param
