"""Naming channels, and finding a model's channels among those of a recording."""

from collections.abc import Sequence

from rarefault.errors import InputError


def channel_names(count: int, given: Sequence[str] | None = None) -> Sequence[str]:
    if given and len(set(given)) == count:
        return given
    return ["signal"] if count == 1 else [f"channel {number + 1}" for number in range(count)]


def match_channels(have: Sequence[str] | None, want: Sequence[str] | None) -> list[int] | None:
    """The position in `have` of each wanted channel, or None where they are taken as they come.

    Letter case counts only among names that differ in nothing else. Channels are often named
    after their file, so as many channels with wholly other names are matched by position.
    """
    if not have or not want or tuple(have) == tuple(want):
        return None
    folded = [name.casefold() for name in have]
    missing = [name for name in want if name.casefold() not in folded]
    if len(missing) == len(want) == len(have):
        return None
    if missing:
        raise InputError(
            f"it lacks these channels: {', '.join(missing)}. It has: {', '.join(have)}."
        )
    return [have.index(name) if name in have else folded.index(name.casefold()) for name in want]
