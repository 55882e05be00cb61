"""How well `analyze` finds faults in motor currents.

    python benchmarks/currents.py [--seed N] [--motor FOLDER]

Rotor bars are simulated only. FOLDER holds measured currents of shorted stators, with a manifest.
"""

import argparse

import numpy as np
import pandas as pd

import rarefault
from rarefault import simulate
from rarefault.analysis.currents import analyze_currents
from rarefault.data import Dataset
from rarefault.machine import Machine

MOTORS = 200


def outcomes(data: Dataset, withheld: tuple[str, ...] = ()) -> pd.DataFrame:
    rows = []
    for signal, facts in zip(data.signals, data.info.to_dict("records"), strict=True):
        machine = Machine.from_facts({key: facts[key] for key in facts if key not in withheld})
        analysis = analyze_currents(signal, facts["rate"], machine)
        found = {finding.fault for finding in analysis.findings}
        rows.append(
            {fault: fault in found for fault in ("rotor_bar", "stator")}
            | {"rotor not checked": "rotor_bar" in analysis.unchecked}
            | {"speed within 0.1 %": abs(analysis.rpm / facts.get("true_rpm", np.nan) - 1) < 1e-3}
        )
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--motor")
    args = parser.parse_args()
    cases = {
        "healthy": ("healthy", 1.0),
        "sideband at -45 dB": ("rotor_bar", 10 ** (-5 / 20)),
        "sideband at -40 dB": ("rotor_bar", 1.0),
        "15 % negative sequence": ("stator", 1.0),
    }
    shares = {}
    for name, (label, severity) in cases.items():
        data = simulate.induction({label: MOTORS}, severity=severity, seed=args.seed)
        shares[name, "nameplate"] = outcomes(data).mean()
        shares[name, "nothing stated"] = outcomes(data, ("rpm", "poles", "supply")).mean()
    print(f"Shares of {MOTORS} simulated motors\n{pd.DataFrame(shares).T.to_string()}")
    if args.motor:
        data = rarefault.load(args.motor)
        print(f"Measured recordings\n{outcomes(data).groupby(data.labels).sum().to_string()}")


if __name__ == "__main__":
    main()
