"""Progress bars on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

# One console for all bars, so that nested ones stack.
_CONSOLE = Console(stderr=True)


@contextmanager
def progress_bar(text: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. The bar shows the time left, on terminals and in notebooks."""
    watched = _CONSOLE.is_terminal or _CONSOLE.is_jupyter
    with Progress(
        console=_CONSOLE, transient=True, redirect_stdout=False, disable=not watched
    ) as bar:
        task = bar.add_task(escape(text), total=total)
        yield lambda amount: bar.advance(task, amount)
