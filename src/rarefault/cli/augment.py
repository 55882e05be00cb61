"""rarefault augment"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rarefault import workflows
from rarefault.cli import options
from rarefault.cli.tables import table


@options.reads_data()
def command(
    data: options.Data,
    output: Annotated[
        Path, Option("--output", "-o", help="A file for a table or series, a folder for signals.")
    ],
    method: Annotated[
        str,
        Option(
            help="transplant helps a classifier; synthesizer imitates the data; auto picks one. "
            "Also cwgan, caae, lscgan, ldcgan, a baseline, or graft."
        ),
    ] = "auto",
    per_class: Annotated[
        int | None, Option(help="New examples for each class. By default, enough to balance them.")
    ] = None,
    seconds: Annotated[float | None, Option(help="The length of each new recording.")] = None,
    at_rpm: Annotated[float | None, Option(help="The shaft speed of new vibration.")] = None,
    unseen: Annotated[
        str | None, Option(help="For graft, the defects to simulate: inner,outer,ball,cage.")
    ] = None,
    steps: options.Steps = None,
    preset: options.Preset = "tuned",
    checkpoint: options.Checkpoint = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Write the data with new examples added, marked in a `synthetic` column."""
    augmented = workflows.augment(
        data,
        output,
        method=method,
        per_class=per_class,
        seconds=seconds,
        at_rpm=at_rpm,
        unseen=options.names(unseen),
        steps=steps,
        preset=preset,
        checkpoint=checkpoint,
        seed=seed,
        **reading,
    )
    from rarefault.generators.augmentation.plan import chosen_method

    method = chosen_method(method, augmented, bool(seconds or at_rpm))
    classes = _counts(augmented)
    facts = {"output": output, "kind": augmented.kind, "method": method, "classes": classes}
    options.show(f"{table(classes)}\n\nMethod: {method}\nWritten: {output}", facts, as_json)


def _counts(data: Any) -> list[dict[str, Any]]:
    """Measured and synthetic examples in each class; for a series, rows."""
    sizes = data.lengths if data.form.timed else 1
    counts = data.info.assign(measured=~data.synthetic * sizes, synthetic=data.synthetic * sizes)
    counts = counts.reindex(columns=["label", "measured", "synthetic"]).astype({"label": object})
    totals = counts.fillna({"label": "(none)"}).groupby("label", sort=False, as_index=False).sum()
    return totals.to_dict("records")
