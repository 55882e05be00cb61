"""The SQLite file in which a monitor keeps what it has measured and what it has said."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from rarefault.errors import InputError, warn

HISTORY = "history.sqlite"
APPLICATION_ID = int.from_bytes(b"RFMH")
VERSION = 1
LONGEST_WAIT = 3600  # seconds, for another run to finish


class History:
    """An open history. Nothing is kept until `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.run = connection.execute
        self.run_many = connection.executemany
        self.commit = connection.commit

    def frame(self, query: str, *values: Any) -> pd.DataFrame:
        found = self.run(query, values)
        return pd.DataFrame(found.fetchall(), columns=[name for name, *_ in found.description])

    def column(self, query: str, *values: Any) -> list[Any]:
        return [value for (value,) in self.run(query, values)]

    def put(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Add rows, in place of any with the same key."""
        places = ", ".join("?" * len(columns))
        self.run_many(f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({places})", rows)

    def setting(self, name: str, default: Any = None) -> Any:
        stored = self.column("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(stored[0]) if stored else default

    def set(self, settings: Mapping[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in settings.items()]
        self.put("settings", ("name", "value"), rows)

    def remember(self, name: str, value: Any) -> Any:
        """An option that holds for later runs too: the value given, or else the last one."""
        if value is not None:
            self.set({name: value})
        return self.setting(name)

    def last_times(self) -> dict[str, int]:
        """Each asset's latest time, by name."""
        both = "SELECT asset, max(time) FROM {} GROUP BY asset"
        query = f"{both.format('recordings')} UNION {both.format('readings')} ORDER BY 1"
        return dict(self.run(query).fetchall())


@contextmanager
def open_history(folder: Path) -> Iterator[History]:
    """Open or begin the folder's history, and keep other runs out until the block ends."""
    path = folder / HISTORY
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=1)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            _lock(connection, path)
            _prepare(connection, path)
            yield History(connection)
    except (sqlite3.OperationalError, PermissionError, NotADirectoryError) as error:
        raise InputError(f"Cannot use {path}: {error}. Check the space and rights.") from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # Its subclasses mean a fault of ours.
            raise
        raise InputError(
            f"{path} is damaged, or is no history ({error}). Restore it, or choose another folder."
        ) from error


def _lock(connection: sqlite3.Connection, path: Path) -> None:
    """Wait a second at a time, since SQLite cannot be interrupted while it waits."""
    for waited in range(LONGEST_WAIT):
        try:
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            if not waited:
                warn(f"Another program is using {path}. This run waits for it.")
        else:
            # The lock now outlasts each commit. The system lifts it if the process is killed.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            return
    raise InputError(f"Another program has held {path} for an hour. End it, and run again.")


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA trusted_schema = OFF")
    application, version = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version")
    )
    if not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
        # One statement at a time, as a script would commit each part on its own.
        for statement in (files(__package__) / "schema.sql").read_text().split(";\n"):
            connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {VERSION}")
    elif application != APPLICATION_ID:
        raise InputError(f"{path} is a database of another program. Choose another folder.")
    elif version > VERSION:
        raise InputError(
            f"{path} is a history of version {version}, and this rarefault reads up to version "
            f"{VERSION}. Upgrade rarefault, or choose another folder."
        )
