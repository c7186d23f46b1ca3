"""Work through a long table's text in batches, on all threads and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from polysieve.polynomials.threads import Block, Result, map_blocks

_BATCH_CELLS = 1 << 18
# Wide tables pay for each column of each batch.
_LEAST_BATCH_ROWS = 1_000
_BATCHES_AT_ONCE = 8


def row_batches(rows: int, columns: int) -> Iterator[slice]:
    step = max(_BATCH_CELLS // columns, _LEAST_BATCH_ROWS)
    return (slice(start, start + step) for start in range(0, rows, step))


def map_batches(work: Callable[[Block], Result], batches: Iterable[Block]) -> Iterator[Result]:
    """`map_blocks`, with only a few batches and results alive at a time."""
    batches = iter(batches)
    earlier: Iterable[Result] = ()
    while some := list(islice(batches, _BATCHES_AT_ONCE)):
        # The threads work on these while the caller takes the earlier ones.
        started = map_blocks(work, some)
        yield from earlier
        earlier = started
    yield from earlier


def terminated(lines: pa.Array, end: str | bytes) -> pa.Scalar:
    """All lines as one text, with `end` after each."""
    lines = pa.concat_arrays([lines, pa.array([""], lines.type)])
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), end)[0]
