"""Add synthetic examples to a data set."""

from collections.abc import Sequence
from typing import Any

from rarefault import io, nn
from rarefault.data import Dataset
from rarefault.generators.augmentation.new_examples import augmented
from rarefault.generators.augmentation.plan import Augmentation
from rarefault.io.extending import is_extended, write_extended
from rarefault.storage.atomic import PathLike, check_output


def augment(
    data: Dataset | PathLike,
    output: PathLike | None = None,
    *,
    method: str = "auto",
    per_class: int | None = None,
    seconds: float | None = None,
    at_rpm: float | None = None,
    unseen: Sequence[str] = (),
    steps: int | None = None,
    preset: str = "tuned",
    checkpoint: PathLike | None = None,
    seed: int = 0,
    **reading: Any,
) -> Dataset:
    """Return the data followed by new examples marked `synthetic`, and write it to `output`.

    The method `transplant` carries each fault to other conditions, to help a classifier, and
    `synthesizer` imitates what was measured. `auto` is the first, but the second for a single class
    or with `seconds` or `at_rpm`.

    Each class gets `per_class` new examples, or else enough to balance them. `seconds` is
    the length of a new recording, and `at_rpm` its shaft speed. The method `graft` simulates the
    `unseen` bearing defects. `steps` and `preset` are a neural method's.
    `reading` holds options of `rarefault.load`.
    """
    asked = Augmentation(method, per_class, seconds, at_rpm, unseen, steps, seed, preset)
    given = io.as_dataset(data, **reading)
    if output is not None:
        folder = not given.form.one_file
        check_output(output, given.sources, folder=folder, replaces=None if folder else is_extended)
    with nn.checkpoints(checkpoint):
        result = augmented(given, asked)
    if output is None:
        return result
    if given is not data and given.form.one_file and given.headers:
        write_extended(result.take(range(len(given), len(result))), output, reading)
    else:
        io.write_dataset(result, output)
    return result
