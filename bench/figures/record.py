"""What is stored of each measurement, and the sections of the page that show it."""

from dataclasses import dataclass
from typing import TypedDict

from races.timing import Spread


class Row(TypedDict):
    """`ratio` is `value` over `other_value`, round by round. `against` says what the other is."""

    case: str
    against: str
    unit: str
    value: float
    other_value: float
    ratio: Spread


class Record(TypedDict):
    machine: str
    jetpeg: str
    rounds: int
    rows: list[Row]


@dataclass(frozen=True)
class Section:
    title: str
    headings: tuple[str, str, str] = ("jetpeg", "Against", "Its rate")
    axis: str = "Times as fast"
    # Where a ratio turns from good to bad, and which side is good.
    par: float = 1
    more_is_better: bool = True

    def is_good(self, ratio: float) -> bool:
        return ratio >= self.par if self.more_is_better else ratio <= self.par


SECTIONS = {
    "decoding": Section("Decoding to RGB on one thread"),
    "crops": Section("Crops, with a restart marker every 8 MCUs and without"),
    "threads": Section("Two threads against one", ("Two threads", "Against", "Its rate")),
    "encoding": Section("Encoding from RGB on one thread"),
    "resizing": Section("Decoding and resizing on one thread"),
    "python": Section("From Python"),
    "scaling": Section(
        "Ten times the work",
        ("At 10x", "Quantity", "At 1x"),
        "Times as much; less is better",
        par=10,
        more_is_better=False,
    ),
}


def rows_of(records: list[Record]) -> list[Row]:
    return [row for record in records for row in record["rows"]]


def setups_of(records: list[Record]) -> str:
    setups = (
        f"{each['machine']}; jetpeg {each['jetpeg']}; median and range of {each['rounds']} rounds."
        for each in records
    )
    return " ".join(dict.fromkeys(setups))
