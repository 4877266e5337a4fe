"""Prints a script's measurements as jetpeg-bench prints its own."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain


def print_report(
    setup: Mapping[str, object], rows: Iterable[Mapping[str, object]], as_lines: bool
) -> None:
    """As lines, each row is printed once it is measured, so a run that is stopped leaves some."""
    if as_lines:
        for line in chain([setup], rows):
            print(json.dumps(line), flush=True)
    else:
        print(json.dumps({**setup, "results": list(rows)}, indent=2))
