"""Reads a trace through Perfetto's published schema, and checks what its processor would."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from perfetto.protos.perfetto.trace import perfetto_trace_pb2 as schema

Event = schema.TrackEvent
FILLER = schema.TracePacket(sequence_flags=0)


@dataclass
class Slice:
    category: str
    name: str
    track: str
    start: int
    notes: dict[str, Any]
    starts: set[int]
    ends: set[int]
    parent: "Slice | None"
    end: int | None = None
    children: list["Slice"] = field(default_factory=list)

    @property
    def duration(self) -> int:
        assert self.end is not None
        return self.end - self.start


class Trace:
    def __init__(self, path: str | Path) -> None:
        parsed = schema.Trace.FromString(Path(path).read_bytes())
        size = parsed.ByteSize()
        parsed.DiscardUnknownFields()
        assert parsed.ByteSize() == size
        self.slices: list[Slice] = []
        self.counters: dict[str, list[float]] = defaultdict(list)
        tracks: dict[int, Any] = {}
        events = []
        for packet in parsed.packet:
            if packet.HasField("track_descriptor"):
                track = packet.track_descriptor
                assert not track.parent_uuid or track.parent_uuid in tracks
                tracks[track.uuid] = track
            elif packet != FILLER:
                assert packet.trusted_packet_sequence_id != 0
                events.append(
                    (packet.timestamp, packet.track_event, tracks[packet.track_event.track_uuid])
                )
        (self.pid,) = {track.process.pid for track in tracks.values() if track.HasField("process")}
        self._open: dict[int, list[Slice]] = defaultdict(list)
        for time, event, track in sorted(events, key=lambda each: each[0]):
            self._take(time, event, track)

    def _take(self, time: int, event: Any, track: Any) -> None:
        stack = self._open[track.uuid]
        assert track.HasField("counter") == (event.type == Event.TYPE_COUNTER)
        if event.type == Event.TYPE_COUNTER:
            self.counters[track.name].append(event.double_counter_value)
        elif event.type == Event.TYPE_SLICE_END:
            stack.pop().end = time
        else:
            assert event.type == Event.TYPE_SLICE_BEGIN
            assert isinstance(event.name, str)  # else it was not UTF-8
            notes = {
                note.name: getattr(note, note.WhichOneof("value"))
                for note in event.debug_annotations
            }
            place = track.name or f"thread {track.thread.tid}"
            parent = stack[-1] if stack else None
            opened = Slice(
                event.categories[0],
                event.name,
                place,
                time,
                notes,
                set(event.flow_ids),
                set(event.terminating_flow_ids),
                parent,
            )
            if parent:
                parent.children.append(opened)
            stack.append(opened)
            self.slices.append(opened)

    def of(self, category: str) -> list[Slice]:
        return [each for each in self.slices if each.category == category]
