"""Choosing where work runs, and keeping only a little of it in flight."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from operator import length_hint
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from rarefault.errors import InputError, option
from rarefault.parallel import task

if TYPE_CHECKING:
    from rarefault.parallel.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

# Workers take about a second to start and import the libraries.
START_SECONDS = 1.0
ITEMS_A_WORKER = 2


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    in_order: bool = True,
    if_killed: Callable[[Item], Result] | None = None,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, drawing items only as workers need them.

    With `jobs=None` the work starts in this process, and moves to all cores once it proves long
    enough. A number starts that many processes at once, and -1 is one a core. `scheduler` is the
    address of a Dask cluster. The function is sent with each item, so an item should be a tenth of
    a second of work or more. Errors and warnings arrive with their item's result.

    An item whose worker dies is run again. If it kills every worker that takes it, its result is
    `if_killed(item)`, or else an `InputError`.
    """
    if jobs == 0:
        raise InputError(f"{option('jobs', 0)} would run nothing. Give 1 or more, or leave it out.")
    waiting = iter(items)
    if task.in_worker() or (jobs == 1 and scheduler is None):
        yield from map(function, waiting)
        return
    task.share_gpu()
    if jobs is None and scheduler is None:
        yield from _while_short(function, waiting)
    if not (first := list(islice(waiting, 1))):
        return
    from rarefault.parallel.workers import Cluster, Processes  # Short work starts faster without.

    with closing(Processes(jobs or -1) if scheduler is None else Cluster(scheduler)) as workers:
        sent = task.pack(function)
        flying = {workers.submit(sent, first[0]): first.pop()}
        while flying := _topped_up(flying, workers, sent, waiting):
            future = workers.finished(list(flying)[: 1 if in_order else None])
            item = flying.pop(future)
            if reply := workers.reply(future, sent, item):
                yield task.unpack(reply)
            elif if_killed:
                yield if_killed(item)
            else:
                raise InputError(
                    "One piece of the work killed every worker that took it, most likely for lack "
                    f"of memory. Use shorter recordings, or see the cause with {option('jobs', 1)}."
                )


def _while_short(function: Callable[[Item], Result], waiting: Iterator[Item]) -> Iterator[Result]:
    """Work here until what is left would repay starting processes."""
    spent = 0.0
    for done, item in enumerate(waiting, 1):
        started = perf_counter()
        result = function(item)
        spent += perf_counter() - started
        yield result
        # Work of unknown length is taken to be half done.
        left = length_hint(waiting, max(done, 2))
        worth_it = spent > START_SECONDS and left > 1 and left * spent / done > 3 * START_SECONDS
        if worth_it and (os.cpu_count() or 1) > 1:
            return


def _topped_up(
    flying: dict[Any, Any], workers: "Workers", sent: bytes, waiting: Iterator[Any]
) -> dict[Any, Any]:
    room = max(ITEMS_A_WORKER * workers.count - len(flying), 0)
    return flying | {workers.submit(sent, item): item for item in islice(waiting, room)}
