from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

_Data: TypeAlias = bytes | memoryview
_Place: TypeAlias = tuple[int, int, int, int]
_Pixels: TypeAlias = tuple[int, int, Request, list[_Place]]
_Device: TypeAlias = tuple[str, str, str, bool, int, int]
_Coding: TypeAlias = tuple[_Pixels, Encoding, _Place]
_Transcoding: TypeAlias = tuple[_Data, Request, Encoding, int, _Place]

class Request:
    layout: int
    flags: int
    chroma_step_x: int
    chroma_step_y: int
    yuv_color_space: int
    max_pixels: int
    max_scans: int
    max_memory: int
    max_work: int
    accept: int
    reduce: int
    fit: int
    filter: int
    width: int
    height: int
    side: int
    longest_side: int
    multiple: int
    least_pixels: int
    most_pixels: int
    sample_type: int
    crop: Sequence[int]
    window: Sequence[int]
    fill: Sequence[int]
    scale: Sequence[float]
    offset: Sequence[float]
    def copy(self) -> Request: ...
    def set_accept(self, names: str, /) -> None: ...
    def set_tables(self, tables: bytes, /) -> None: ...
    def set_format(self, name: str, /) -> None: ...

class Encoding:
    quality: int
    subsampling: int
    color_space: int
    restart_interval: int
    flags: int
    density_unit: int
    density_x: int
    density_y: int
    def set_metadata(self, exif: bytes, xmp: bytes, icc: bytes, comment: bytes, /) -> None: ...
    def set_quant_tables(self, luma: Sequence[int], chroma: Sequence[int], /) -> None: ...

class Info:
    width: int
    height: int
    upright_width: int
    upright_height: int
    orientation: int
    bits_per_sample: int
    process: int
    coding: int
    color_space: int
    component_count: int
    restart_interval: int
    scan_count: int
    is_interleaved: int
    is_supported: bool
    components: list[tuple[int, int, int, int]]
    subsampling: str

class Output:
    width: int
    height: int
    layout: int
    sample_type: int
    total_bytes: int
    resized_width: int
    resized_height: int
    planes: list[tuple[int, int]]
    window: tuple[int, int, int, int]

class Result:
    status: int
    warnings: int
    file_size: int
    message: str

class Observed:
    def __init__(self, names: list[bytes], /) -> None: ...
    def stats(
        self,
    ) -> tuple[dict[str, int], int, dict[str, int], tuple[int, int, int, int, int]]: ...

class CancelFlag:
    def set(self) -> None: ...
    def is_set(self) -> bool: ...

class Memory:
    address: int
    kind: int
    def read(self, offset: int, count: int, to: int, /) -> None: ...
    def as_dlpack(
        self, offset: int, shape: Sequence[int], code: int, bits: int, kind: int, number: int, /
    ) -> Any: ...

class Context:
    def __init__(
        self,
        device: str,
        threads: int,
        simd: str,
        max_scratch_bytes: int,
        allocate: Callable[[int, int], int] | None,
        release: Callable[[int], object] | None,
    ) -> None: ...
    def device(self) -> _Device: ...
    def allocate(self, count: int, /) -> Memory: ...
    def borrow(self, address: int, owner: object, /) -> Memory: ...
    def scratch_bytes(self) -> int: ...
    def is_interrupted(self) -> bool: ...
    def trim(self) -> None: ...

def version() -> str: ...
def status_name(status: int, /) -> str: ...
def warning_name(bit: int, /) -> str: ...
def format_name(index: int, /) -> str | None: ...
def devices() -> list[_Device]: ...
def read_info(data: _Data | bytearray, request: Request | None = None, /) -> Info: ...
def read_metadata(
    data: _Data, /
) -> tuple[bytes, bytes, bytes, bytes, tuple[float, float, int]]: ...
def check_request(request: Request, /) -> None: ...
def get_output(info: Info, request: Request, /) -> Output: ...
def get_fixed_output(request: Request, /) -> Output: ...
def get_resize_output(width: int, height: int, request: Request, /) -> Output: ...
def decode(
    context: Context,
    work: list[tuple[_Data, Request, Output, _Place]],
    stream: int | None,
    observed: Observed | None,
    flag: CancelFlag | None,
) -> list[Result]: ...
def resize(
    context: Context,
    work: list[tuple[_Pixels, Request, Output, _Place]],
    stream: int | None,
    observed: Observed | None,
    flag: CancelFlag | None,
) -> list[Result]: ...
def encode(
    context: Context,
    work: list[_Coding],
    stream: int | None,
    observed: Observed | None,
    flag: CancelFlag | None,
) -> list[Result]: ...
def transcode(
    context: Context,
    work: list[_Transcoding],
    stream: int | None,
    observed: Observed | None,
    flag: CancelFlag | None,
) -> list[Result]: ...
def encode_bound(coding: _Coding, /) -> int: ...
def transcode_bound(transcoding: _Transcoding, /) -> int: ...
def start_trace(path: bytes, max_bytes: int, /) -> None: ...
def stop_trace() -> int: ...
def is_tracing() -> int: ...
def trace_span(name: bytes, detail: bytes, nanoseconds: int, /) -> None: ...
def decode_into(
    context: Context,
    data: _Data,
    request: Request,
    output: Output,
    pixels: object,
    flag: CancelFlag | None,
) -> Result: ...
