"""Where a sweep's runs happen: in processes on this machine, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlcourse.errors import CourseError
from rlcourse.experiments.sweeps.trial import start_worker

CONNECT_SECONDS = 10
ONE_AT_A_TIME = {"batch_size": 1, "return_as": "generator_unordered"}  # So that each is saved as it ends.


@contextmanager
def on_this_machine(workers: int | None, packages: dict[str, str]) -> Iterator[Any]:
    from joblib import Parallel, cpu_count
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    workers = workers or cpu_count()
    try:
        # Given one job, joblib would run it in this process, where unpickling a notebook's class rewrites
        # the class itself. So there are two processes at least, and `pre_dispatch` says how many are busy.
        yield Parallel(
            max(workers, 2),
            backend="loky",
            pre_dispatch=workers,
            initializer=start_worker,
            initargs=(packages,),
            **ONE_AT_A_TIME,
        )
    except TerminatedWorkerError:
        raise CourseError(
            "A worker process died, perhaps for lack of memory. Finished runs are saved: run the sweep again,"
            " with fewer workers if need be."
        ) from None


@contextmanager
def on_a_cluster(scheduler: str) -> Iterator[Any]:
    from joblib import Parallel, parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise CourseError('A scheduler needs Dask: run `pip install "dask[distributed]"`.') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise CourseError(f"No Dask scheduler answers at {scheduler}: is it running there?") from None
    with client:
        try:
            client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError:
            raise CourseError(f"The scheduler has no workers: run `dask worker {scheduler}`.") from None
        # Runs in threads of one process would share NumPy's global generator, and Python's one core.
        if max(client.nthreads().values(), default=1) > 1:
            raise CourseError(
                "Start each Dask worker with `--nthreads 1`, and use `--nworkers` for more cores."
            )
        with parallel_config("dask", client=client):
            yield Parallel(-1, pre_dispatch="all", **ONE_AT_A_TIME)
