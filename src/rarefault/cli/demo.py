"""rarefault demo"""

from pathlib import Path

from rarefault import workflows
from rarefault.cli import options


def command(
    output: options.OutputFolder = Path("rarefault-demo"),
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Diagnose simulated bearings, monitor a simulated plant, and write both reports."""
    results = workflows.demo(output, seed)
    lines = [
        results["conclusion"],
        f"Report: {output / 'report.html'}",
        "The data, the model and the answers are beside it.",
        results["fleet"]["conclusion"],
        f"The fleet's report: {output / 'monitoring' / 'report.html'}",
    ]
    options.show("\n".join(lines), results, as_json)
