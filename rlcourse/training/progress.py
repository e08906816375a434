"""What every training loop does around its episodes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rlcourse import unattended
from rlcourse.training.stop_button import uninterrupted

RECENT = 30  # Episodes in the progress bar's average.


@contextmanager
def training(
    length: int, unit: str, progress: bool, keep_if_interrupted: bool
) -> Iterator[Callable[[int, Sequence[float]], None]]:
    """Yield a function to call with how much is done and the returns so far.

    An interrupt ends the `with` block quietly, so that the caller can keep what was learned.
    """
    unattended.skip_if_quiet()
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    bar = tqdm(
        total=length,
        unit=f" {unit}",
        unit_scale=length > 9999,
        file=sys.stdout,
        disable=not progress,
        mininterval=0.25,
    )

    def report(done: int, returns: Sequence[float]) -> None:
        if progress:
            recent = returns[-RECENT:]
            bar.set_description_str(f"recent return {sum(recent) / max(len(recent), 1):5.0f}", refresh=False)
            bar.update(min(done, length) - bar.n)

    # Threads only slow down matrices this small.
    with uninterrupted() as stop_button, bar, threadpool_limits(1):
        try:
            with stop_button.working_once():
                yield report
        except KeyboardInterrupt:
            if not keep_if_interrupted:
                raise
            bar.write("Interrupted: keeping what was learned so far.", sys.stdout)
