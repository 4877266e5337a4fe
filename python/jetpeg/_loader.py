"""Batches for a model, made ahead of it."""

import contextlib
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, Unpack

from . import _checks as checks
from ._cancellation import Cancellation
from ._context import context_for
from ._errors import Error, ImageError, SkippedWarning, warn_caller
from ._files.fallback import Fallback, check_fallback
from ._loading import state as states
from ._loading.assembly import Assembly, Collate
from ._loading.batch import LoaderBatch as LoaderBatch  # pickles look for it here
from ._loading.epochs import Reservoir, batches_for_rank
from ._loading.order import Order, is_indexed
from ._loading.prefetch import prefetched
from ._loading.reads import Entry, Opener, Reads
from ._loading.rows import Columns, is_hugging_face
from ._loading.sampling import (
    epoch_set_since,
    own_epoch,
    own_rank,
    process_group,
    ranks_in_group,
    start_epoch_of,
)
from ._loading.steps import Steps, padding_for
from ._loading.torch_view import IndexBatches
from ._memory.backends import HOST
from ._memory.spaces import ArrayKind, PinnedSpace, array_kind, hand_over, space_for
from ._options.layouts import Format
from ._options.request import DECODE_OPTIONS, DecodeOptions
from ._recipes.transform import Transform
from ._shards import TarShards

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    # With `collate_fn`, it is what that returns.
    Batch = TypeVar("Batch", default=LoaderBatch)
else:
    from typing import TypeVar

    Batch = TypeVar("Batch")

_POSITION_KEYS = ("seed", "epoch", "batch")
# A stream cannot be read again. So to tell whether its epoch has any good file, this many of its
# samples are tried.
_STREAM_SAMPLES_TRIED = 100


class Indexed(Protocol):
    """Such as a PyTorch Dataset, whose own type does not promise a length."""

    def __getitem__(self, index: int, /) -> Any: ...


def _warn(error: ImageError, payload: object) -> None:
    warnings.warn(f"skipped {error}", SkippedWarning, stacklevel=3)


def _no_images(first: ImageError | None) -> Error:
    return Error("no_images", f"every file of the epoch was skipped, first {first}")


def _check_arguments(source: object, transform: object, **functions: object) -> None:
    if isinstance(source, str | bytes | Mapping) or not (
        is_indexed(source) or isinstance(source, Iterable)
    ):
        raise TypeError(
            f"source must be an iterable of (file, payload), such as ImageFolder(path), "
            f"not {type(source).__name__}"
        )
    if not isinstance(transform, Transform | None):
        raise TypeError(
            "transform must be from jetpeg.transforms, such as RandomResizedCrop, Compose for "
            f"steps, MultiCrop for several views or Lambda for a function, not {transform!r}"
        )
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise TypeError(f"{name} must be a function or None, not {function!r}")


class Loader(Generic[Batch]):
    """Each iteration is an epoch over `source`, which is any iterable of (file, payload).

    A bad file is left out of its batch and passed to `on_error`, which warns by default.
    docs/loader.md has the arguments.
    """

    prefetch_factor = None  # accelerate copies it to a DataLoader, which has no workers

    # A pickle from the first release lacks these.
    sampler: Any = None
    pin_memory = False
    _batch_sampler: Any = None
    _collate_fn: Callable[[list[Any]], Any] | None = None
    _columns = Columns()
    _padding: Any = None
    _refill = _is_split = False
    _io_threads: int | None = None
    _retries = 3
    _storage_options: Mapping[str, Any] | None = None
    _sampler_epoch: int | None = 0  # as the Loader last found or left it
    _given_ranks: tuple[object, object] | None = None  # until a process group is found
    _resumed_at: tuple[int, int] | None = None

    def __init__(
        self,
        source: Iterable[Any] | Indexed,
        batch_size: int = 64,
        transform: Transform | None = None,
        *,
        shuffle: bool = False,
        seed: int = 0,
        sampler: Iterable[int] | None = None,
        batch_sampler: Iterable[Iterable[int]] | None = None,
        rank: int | Literal["auto"] | None = None,
        world_size: int | Literal["auto"] | None = None,
        split_stream: bool | None = None,
        drop_last: bool = False,
        refill: bool = False,
        prefetch: int = 3,
        shuffle_buffer: int = 1000,
        on_error: Callable[[ImageError, Any], object] | None = _warn,
        collate: Collate = None,
        collate_fn: Callable[[list[Any]], Batch] | None = None,
        pin_memory: bool = False,
        pad_to: Literal["longest"] | tuple[int, int] | None = None,
        size_divisor: int = 1,
        image_key: str = "image",
        mask_key: str | None = None,
        payload_key: str | Sequence[str] | None = None,
        io_threads: int | None = None,
        retries: int = 3,
        storage_options: Mapping[str, Any] | None = None,
        format: Format = "rgb_planar",
        device: object = None,
        threads: int | None = None,
        array: ArrayKind | None = None,
        fallback: Fallback = "pillow",
        **options: Unpack[DecodeOptions],
    ) -> None:
        own_collate = None if collate == "stack" else collate
        _check_arguments(
            source, transform, on_error=on_error, collate=own_collate, collate_fn=collate_fn
        )
        if collate is not None and collate_fn is not None:
            raise ValueError("give only one of collate and collate_fn")
        check_fallback(fallback)
        self.pin_memory = checks.flag("pin_memory", pin_memory)
        if array is not None and array_kind(array) != "torch" and pin_memory:
            raise ValueError('pin_memory needs array="torch"')
        if threads is not None:
            checks.threads(threads)
        self.source: Any = source
        self._is_indexed = is_indexed(source)
        self.batch_size = checks.integer("batch_size", batch_size, 1)
        self.seed = checks.integer("seed", seed, 0, checks.UINT64_MAX)
        self._shuffle = checks.flag("shuffle", shuffle)
        self._drop_last = checks.flag("drop_last", drop_last)
        self._set_samplers(sampler, batch_sampler)
        self._set_ranks(rank, world_size, split_stream)
        self._refill = checks.flag("refill", refill)
        self._prefetch = checks.integer("prefetch", prefetch, 1, 256)
        self._shuffle_buffer = checks.integer("shuffle_buffer", shuffle_buffer, 1)
        self._padding = padding_for(pad_to, size_divisor)
        self._columns = Columns(image_key, mask_key, payload_key)
        if io_threads is not None:
            self._io_threads = checks.integer("io_threads", io_threads, 0, 1024)
        self._retries = checks.integer("retries", retries, 0, 100)
        self._storage_options = storage_options
        self._transform, self._on_error, self._fallback = transform, on_error, fallback
        self._device, self._threads = device, threads
        self._array = "torch" if pin_memory else array
        self._own_collate, self._collate_fn = collate, collate_fn
        self._format, self._options = format, checks.given(options, DECODE_OPTIONS)
        if is_hugging_face(source):
            self._options.setdefault("orient", True)  # as its own decoding does
        self._plan()
        self._epoch = self._batch = 0
        self._has_started = False  # if so, the next iteration is the epoch after `_epoch`
        self._is_used_up = False
        self._fingerprint: str | None = None

    def _set_samplers(self, sampler: object, batch_sampler: object) -> None:
        self.sampler, self._batch_sampler = sampler, batch_sampler
        given = {
            "sampler": sampler,
            "batch_sampler": batch_sampler,
            "shuffle": self._shuffle or None,
        }
        if len(names := [name for name, value in given.items() if value is not None]) > 1:
            raise ValueError(f"give only one of {' and '.join(names)}")
        if batch_sampler is not None and self._drop_last:
            raise ValueError("a batch_sampler makes the batches, so drop_last belongs in it")
        if (chosen := self._chosen_sampler()) is not None:
            if not isinstance(chosen, Iterable):
                raise TypeError(f"{names[0]} must be iterable, not {type(chosen).__name__}")
            if not self._is_indexed:
                raise TypeError(
                    f"{names[0]} needs a source with an index and a length, not a stream"
                )

    def _chosen_sampler(self) -> Any:
        return self._batch_sampler if self.sampler is None else self.sampler

    def _set_ranks(self, rank: object, world_size: object, split_stream: object) -> None:
        is_own_share = split_stream is not None and not checks.flag("split_stream", split_stream)
        if is_own_share and self._is_indexed:
            raise ValueError("split_stream is for a stream, and this source has an index")
        self._is_split = is_own_share or own_rank(self._chosen_sampler()) is not None
        self._given_ranks = (rank, world_size)
        self.rank, self.world_size = ranks_in_group(rank, world_size, self._is_split)
        if process_group()[1] > 1:
            self._given_ranks = None
        is_stream = not self._is_indexed and not isinstance(self.source, TarShards)
        if is_stream and split_stream is None and self.world_size > 1:
            warn_caller(
                f"this rank keeps one in {self.world_size} of the stream's samples: give "
                "split_stream=False if it is split by rank already, or else split_stream=True"
            )

    def _join_group(self) -> None:
        """Lightning makes its process group only after it has been given the Loader."""
        if self._given_ranks is not None and process_group()[1] > 1:
            given, self._given_ranks = self._given_ranks, None
            ranks = ranks_in_group(*given, self._is_split)
            if "auto" in given:
                self.rank, self.world_size = ranks

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("_steps", "batch_sampler", "collate_fn")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _fingerprint=None)
        self._plan()

    def _plan(self) -> None:
        may_differ = self._padding is not None or self._collate_fn is not None
        self._steps = Steps(self._transform, self._format, self._options, may_differ)
        if self._padding is not None:
            self._steps.check_padding()

    # These three are for frameworks that take a DataLoader apart.

    @cached_property
    def dataset(self) -> Any:
        return self.source

    @cached_property
    def batch_sampler(self) -> IndexBatches:
        return IndexBatches(self)

    @cached_property
    def collate_fn(self) -> Callable[[list[Any]], Any]:
        return self.batch_sampler.collate

    @property
    def epoch(self) -> int:
        """The epoch that is running, or else the one that will run next."""
        return self._epoch

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next iteration's epoch. A position just loaded for that epoch is kept."""
        epoch = checks.integer("epoch", epoch, 0)
        if self._has_started or epoch != self._epoch:
            self._move_to(epoch)

    def _move_to(self, epoch: int) -> None:
        was_peeked = self._has_started and self._resumed_at == (self._epoch, self._batch - 1)
        is_repeated = epoch == self._epoch and self._batch == 1
        if was_peeked and not is_repeated and self._batch != self._length_if_known():
            warn_caller(
                f"epoch {self._epoch} was resumed and left after one batch, so the loaded position "
                "is lost: after a look at a batch, call load_state_dict again"
            )
        self._epoch, self._batch, self._has_started, self._resumed_at = epoch, 0, False, None

    def _order(self) -> Order:
        self._join_group()
        rank, ranks = (0, 1) if self._is_split else (self.rank, self.world_size)
        return Order(
            self.source,
            self.sampler,
            self._batch_sampler,
            self.batch_size,
            rank,
            ranks,
            self._drop_last,
            self._shuffle,
            self._shuffle_buffer,
            self.seed,
            self.rank if self._is_split else 0,
        )

    def __len__(self) -> int:
        """The number of batches in an epoch, which is the same on all ranks."""
        return self._order().batch_count()

    def _length_if_known(self) -> int | None:
        try:
            return len(self)
        except (TypeError, NotImplementedError):
            return None

    def _stream_length(self) -> int | None:
        """Gives that of a stream or a sampler, unless it has run past it as an estimate allows."""
        sampler, batches = self._chosen_sampler(), self._length_if_known()
        if (self._is_indexed and sampler is None) or batches is None or self._batch > batches:
            return None
        return len(self.source if sampler is None else sampler)

    def _settings(self) -> dict[str, Any]:
        self._join_group()
        return {
            "version": states.VERSION,
            "samples": len(self.source) if self._is_indexed else None,
            "stream_length": self._stream_length(),
            "batch_size": self.batch_size,
            "world_size": self.world_size,
            "shuffle": self._shuffle,
            "shuffle_buffer": self._shuffle_buffer,
            "drop_last": self._drop_last,
        }

    def state_dict(self) -> dict[str, Any]:
        """Gives the position after the latest batch, as JSON. It is the same on all ranks."""
        # A list may change between epochs, so its fingerprint is taken again in each.
        if self._fingerprint is None or not self._has_started:
            self._fingerprint = states.fingerprint(self.source)
        place = {"seed": self.seed, "epoch": self._epoch, "batch": self._batch}
        return self._settings() | {"fingerprint": self._fingerprint} | place

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resumes at the state's position, with its seed.

        A state that was saved with other data or settings is a ValueError.
        """
        own = self._settings() | {"fingerprint": states.fingerprint(self.source)}
        keys = {*own, *_POSITION_KEYS}
        if not isinstance(state, Mapping) or not keys - states.OPTIONAL_KEYS <= set(state) <= keys:
            raise ValueError("this is not what a Loader's state_dict() returns")
        seed, epoch, batch = (
            checks.integer(name, state[name], 0, checks.UINT64_MAX) for name in _POSITION_KEYS
        )
        states.check_fit(state, own, self.source)
        has_length = None not in (own["stream_length"], state.get("stream_length"))
        if ((self._is_indexed and self._chosen_sampler() is None) or has_length) and batch > len(
            self
        ):
            raise states.past_the_end(epoch, batch, len(self))
        if self.seed not in (0, seed):
            warnings.warn(
                f"the state's seed={seed} replaces this Loader's {self.seed}", stacklevel=2
            )
        self.seed, self._epoch, self._batch, self._has_started = seed, epoch, batch, False
        self._resumed_at, self._sampler_epoch = (epoch, batch), own_epoch(self._chosen_sampler())

    def __iter__(self) -> Generator[Batch, None, None]:
        if self._is_used_up:
            raise ValueError(
                "the source or the sampler is an iterator, which lasts one epoch: "
                "give a list, or an object with __iter__"
            )
        return self._run_epoch()

    def _assembly(self, epoch: int, cancellation: Cancellation, io_threads: int | None) -> Assembly:
        """Runs on the caller's thread, since each thread has its own current CUDA device."""
        context = context_for(self._device, self._threads)
        is_pinned = self.pin_memory and context._backend is HOST
        source = self._columns.undecoded(self.source) if self._is_indexed else None
        opener = Opener(
            source,
            self._columns,
            self._steps.request,
            self._fallback,
            self._retries,
            self._storage_options,
        )
        # A sampler may stand for a part of the source, such as the training split.
        is_all_used = self._is_indexed and self._chosen_sampler() is None
        return Assembly(
            steps=self._steps,
            context=context,
            space=PinnedSpace("cpu") if is_pinned else space_for(self._array, context),
            reads=Reads(opener, io_threads, cancellation),
            seed=f"{self.seed} {epoch}",
            rank=self.rank,
            padding=self._padding,
            collate=self._own_collate,
            collate_fn=self._collate_fn,
            pins=is_pinned,
            is_torch=self._array == "torch",
            refills=self._refill,
            spare_samples=len(self.source) if is_all_used else 0,
        )

    def _start_epoch(self) -> tuple[int, int]:
        """Gives its number, and that of its first batch."""
        self._join_group()
        sampler = self._chosen_sampler()
        self._is_used_up = isinstance(self.source, Iterator) or isinstance(sampler, Iterator)
        # A loop that was written for a DataLoader sets the epoch on the sampler.
        if (asked := epoch_set_since(sampler, self._sampler_epoch)) is not None:
            self.set_epoch(asked)
        if self._has_started:
            self._move_to(self._epoch + 1)
        self._has_started, self._fingerprint = True, None
        start_epoch_of(sampler, self._epoch)
        self._sampler_epoch = own_epoch(sampler)
        return self._epoch, self._batch

    def _tasks(
        self, rounds: Iterable[list[Entry]], epoch: int, first: int
    ) -> Iterator[tuple[int, list[Entry]]]:
        count = 0
        for count, entries in enumerate(rounds, 1):
            if count > first:
                yield count - 1, entries
        if count < first:
            self._has_started = False  # so that another try does not go on to the next epoch
            raise states.past_the_end(epoch, first, count)

    def _require_good_file(
        self, epoch: int, reservoir: Reservoir, error: ImageError | None
    ) -> None:
        """Raises unless some file of the epoch decodes.

        This is for a rank that got no image. The good file may be another rank's, or may lie before
        the position at which the epoch was resumed.
        """
        cancellation = Cancellation()
        assembly = self._assembly(epoch, cancellation, 0)
        entries = self._order().of_all_ranks(epoch) if self._is_indexed else reservoir.samples
        rounds = batches_for_rank(entries, self.batch_size, 0, 1, drop_last=False)
        with contextlib.closing(prefetched(assembly.errors_of, rounds, 1, cancellation)) as batches:
            for errors in batches:
                if None in errors:
                    return
                error = error or errors[0]
        raise _no_images(error)

    def _deliver(self, batch: LoaderBatch[Any], epoch: int, number: int) -> None:
        """Runs on the consumer's thread, just before it gets the epoch's `number`-th batch."""
        if self._on_error is not None:
            for error, payload in batch.skipped:
                self._on_error(error, payload)
        if epoch == self._epoch:
            self._batch = number
        hand_over(batch.images)

    def _end_epoch(self, epoch: int) -> None:
        if epoch == self._epoch:
            self._epoch, self._batch, self._has_started, self._resumed_at = (
                epoch + 1,
                0,
                False,
                None,
            )

    def _run_epoch(self) -> Generator[Any, None, None]:
        epoch, first = self._start_epoch()
        number, has_images, first_error = first, False, None
        sees_all = first == 0 and self.world_size == 1
        cancellation, order = Cancellation(), self._order()
        # With prefetch=1, a source may rely on being indexed from one thread.
        is_serial = self._io_threads is None and self._prefetch == 1
        assembly = self._assembly(epoch, cancellation, 0 if is_serial else self._io_threads)
        reads, reservoir = assembly.reads, Reservoir(_STREAM_SAMPLES_TRIED)
        if self._is_indexed:
            rounds = order.indexed_batches(epoch)
        else:
            entries = order.streamed(epoch, reads.opener, cancellation)
            rounds = order.batches_of(entries if sees_all else reservoir.filled_from(entries))
        tasks = reads.ahead(self._tasks(rounds, epoch, first), lambda task: task[1])
        made = prefetched(lambda task: assembly.batch(*task), tasks, self._prefetch, cancellation)
        with contextlib.closing(reads), contextlib.closing(made):
            for number, (batch, result) in enumerate(made, first + 1):
                self._deliver(batch, epoch, number)
                if len(batch.sizes) != 0:
                    has_images = True
                    reservoir.close()
                first_error = first_error or next((error for error, _ in batch.skipped), None)
                # All ranks must get the same number of batches, so an empty one is dropped only if
                # there is a single rank.
                if len(batch.sizes) != 0:
                    yield result
                elif self.world_size > 1 or self._is_split:
                    yield batch if self._collate_fn is None else self._collate_fn([])
        if number != first and not has_images:
            if sees_all:
                raise _no_images(first_error)
            self._require_good_file(epoch, reservoir, first_error)
        self._end_epoch(epoch)
