"""Choosing which of a file's channels make up the recording."""

from collections import Counter

from rarefault.errors import InputError, option
from rarefault.io.formats import Channel
from rarefault.io.request import Request
from rarefault.io.tabular.cells import wildcard

MOST_LISTED = 40


def choose_channels(found: list[Channel], request: Request) -> list[Channel]:
    """The channels asked for; failing that a model's; failing that those of the only variable."""
    if request.channel:
        whole = _matching(found, request.channel)
        patterns = [request.channel] if whole else request.channel.split(",")
        return [one for pattern in patterns for one in _asked_for(found, pattern.strip())]
    matches = [_matching(found, name) for name in request.channels or ()]
    if matches and all(len(match) == 1 for match in matches):
        return [match[0] for match in matches]
    ignore = request.ignore or ()
    ignore = ignore.split(",") if isinstance(ignore, str) else ignore
    ignored = {id(one) for pattern in ignore for one in _matching(found, pattern.strip())}
    if not (kept := [one for one in found if id(one) not in ignored]):
        raise InputError(f"{option('ignore')} leaves none of its channels: {listed(found)}.")
    if len({one.variable for one in kept}) > 1:
        raise InputError(
            f"several variables could be the signal: {listed(kept)}. Choose with "
            f"{option('channel')}, which also takes a pattern with *."
        )
    return kept


def listed(found: list[Channel]) -> str:
    """The channels under names that choose them."""
    counts = Counter(one.name for one in found)
    names = [_full_name(one) if counts[one.name] > 1 else one.name for one in found[:MOST_LISTED]]
    return ", ".join(name or str(number) for number, name in enumerate(names, 1))


def _asked_for(found: list[Channel], pattern: str) -> list[Channel]:
    if not (matches := _matching(found, pattern)):
        raise InputError(f"it has no channel '{pattern}'. Choose from: {listed(found)}.")
    if len({one.name for one in matches}) == 1 < len({one.variable for one in matches}):
        raise InputError(f"it has several channels '{pattern}'. Choose from: {listed(matches)}.")
    return matches


def _matching(found: list[Channel], pattern: str) -> list[Channel]:
    """Channels by name, by variable, by a pattern with * or, failing those, by number."""
    if exact := [one for one in found if pattern == one.name]:
        return exact
    matches = wildcard(pattern).fullmatch
    for names in (_usual_names, lambda one: (_full_name(one), one.alias)):
        if named := [one for one in found if any(map(matches, names(one)))]:
            return named
    return [one for number, one in enumerate(found, 1) if pattern == str(number)]


def _usual_names(channel: Channel) -> tuple[str, ...]:
    return channel.name, channel.variable, f"{channel.name} ({channel.unit})"


def _full_name(channel: Channel) -> str:
    return f"{channel.variable}/{channel.name}" if channel.variable else channel.name
