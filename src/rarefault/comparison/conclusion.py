"""Name the winner, and say no more than the evidence allows."""

from collections.abc import Mapping

from rarefault.comparison.candidates import DEFAULT, Candidate
from rarefault.comparison.ranking import Gain, Standing, best, gain

CEILING = 0.99

Standings = Mapping[Candidate, Standing]


def conclude(
    standings: Standings, gains: Mapping[Candidate, Gain], chance: float
) -> tuple[Candidate, str]:
    """To win, a challenger needs a shown gain, and all need a standard error over the default."""
    if not _beat_chance(standings, chance):
        return DEFAULT, (
            f"No generator helped, and no method is shown to beat chance ({chance:.3f}). Either "
            "the labels cannot be learnt from this data, or too little of it can be held out."
        )
    eligible = [each for each in standings if each not in gains or gains[each].shown]
    winner = highest = best(standings, eligible)
    remark = _lead(standings, highest)
    if DEFAULT in standings and highest is not DEFAULT:
        lead = standings[highest].score - standings[DEFAULT].score
        if lead.value**2 <= lead.variance:
            winner = DEFAULT
            remark = f" The lead of {highest.name}, {lead.value:.3f}, is too slight to switch for."
    if (top := best(standings, list(standings))) is not highest:
        remark += f" {top.name} scored higher, but its gain over {gains[top].over} is not shown."
    if all(each.score.value > CEILING for each in standings.values()):
        remark += " Every method is almost perfect here, so this data cannot tell them apart."
    return winner, f"{_help(gains)} The winner is {_feat(standings, winner)}{remark}"


def conclude_on_target(standings: Standings, gains: Mapping[Candidate, Gain]) -> str:
    """The target's labels, if it has any, only score the answers. They never choose the command."""
    advice = "The command is the default's, which weighs adaptation without target labels."
    if not standings:
        return f"The target has no labels, so no method can be shown to be better. {advice}"
    highest = best(standings, list(standings))
    return (
        f"{_help(gains)} Highest on the target's labels is {_feat(standings, highest)}"
        f"{_lead(standings, highest)} Those labels choose nothing. {advice}"
    )


def _beat_chance(standings: Standings, chance: float) -> bool:
    """The default was named in advance; any other is the luckiest of many."""
    return any(
        standing.score.beats(chance, 1 if candidate is DEFAULT else len(standings))
        for candidate, standing in standings.items()
    )


def _help(gains: Mapping[Candidate, Gain]) -> str:
    sentences = []
    for noun, adapts in (("generator", False), ("adaptation method", True)):
        tried = [each for each in gains if each.uses_target == adapts]
        if helped := [each for each in tried if gains[each].shown]:
            told = "; ".join(f"{each.name} ({gains[each]})" for each in helped)
            sentences.append(f"At least one {noun} helped: {told}.")
        elif tried:
            sentences.append(f"No {noun} helped by more than luck could explain.")
    return " ".join(sentences) or "No generator was measured."


def _feat(standings: Standings, candidate: Candidate) -> str:
    score = standings[candidate].score
    low, high = score.share_interval()
    name = "the default recipe" if candidate is DEFAULT else candidate.name
    return f"{name}, with a balanced accuracy of {score.value:.3f} ({low:.3f} to {high:.3f})."


def _lead(standings: Standings, winner: Candidate) -> str:
    if winner is DEFAULT or DEFAULT not in standings:
        return ""
    lead = gain(standings, winner, DEFAULT, len(standings) - 1)
    certainty = "is clear" if lead.shown else "may be luck"
    return f" Its lead of {lead.value:.3f} over the default {certainty}."
