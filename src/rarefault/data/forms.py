"""How the examples of each kind are laid out, which is all that reading and splitting need."""

from importlib import import_module

from rarefault.errors import check_choice

# Each has a module of its name in `rarefault.kinds`, which is imported on first use.
KINDS = ("table", "vibration", "current", "transient", "series")
_defined: dict[str, "Form"] = {}


class Form:
    """The part of a `Kind` that the lower layers ask. Defining a named subclass registers it."""

    name: str
    noun = "recording"  # What messages call one example.
    tabular = False  # The examples are the rows of `Dataset.table`, and there are no signals.
    whole = False  # An example is never cut into windows.
    timed = False  # The samples are rows with timestamps, and a gap ends a recording.
    usual_window = 1024
    shortest_window = 16
    sensor_offset = False  # The mean of a window belongs to the sensor, not to the machine.
    periodic = False  # The signal repeats with a supply frequency.
    allows_missing = False  # An example may be answered although some of its samples are NaN.
    rotating = False  # The signal follows the speed of a shaft.

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            _defined[cls.name] = cls()

    @property
    def waveform(self) -> bool:
        """Whether it is a steady signal, any segment of which stands for the whole."""
        return not (self.whole or self.timed)

    @property
    def one_file(self) -> bool:
        """Whether a whole data set is kept as the rows of one file."""
        return self.tabular or self.timed


def form_of(kind: str) -> Form:
    if kind not in _defined:
        check_choice("kind", kind, list(dict.fromkeys([*KINDS, *_defined])))
        import_module(f"rarefault.kinds.{kind}")
    return _defined[kind]
