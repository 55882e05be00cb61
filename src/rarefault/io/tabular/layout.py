"""Where the columns and their names are, judged from the first rows of a file."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_low

from rarefault.errors import InputError
from rarefault.io.tabular.cells import NO_VALUE, VALUE
from rarefault.signal.units import quantity

HEAD_ROWS = 128
SPACES = r"\s+"
ONE_COLUMN = "\x1f"  # A separator that no file holds.


@dataclass(frozen=True)
class Header:
    names: list[str]  # empty where the file has no header
    units: list[str]
    start: int  # how many rows come before the data


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    """Rows of stripped cells."""
    lines = [line.removeprefix("# ") for line in lines]  # NumPy's mark on a header
    if separator == SPACES:
        return [line.split() for line in lines]
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def are_quoted_whole(lines: list[str]) -> bool:
    """Whether each line is one quoted cell, as a spreadsheet saves rows that it did not split."""
    quoted = [re.fullmatch(r'"((?:[^"]|"")*)"', line.strip()) for line in lines if line.strip()]
    inner = [match[1] for match in quoted if match]
    if not inner or len(inner) < len(quoted):
        return False
    if all(re.fullmatch(r"-?\d+(,\d+)?([eE][-+]?\d+)?", line) for line in inner):
        return False  # The quotes protect decimal commas.
    return all(re.search(r"[\t;,|]", line) for line in inner)


def find_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into the same number of cells.

    General sniffers are misled by titles above the data and by decimal commas in every cell.
    """
    lines = [line for line in lines if line.strip()]
    body = lines[len(lines) // 2 :]
    agreement = {}
    for separator in "\t;,|":
        if sum(separator in line for line in body) * 2 >= len(body) > 0:
            widths = Counter(len(row) for row in split_lines(lines, separator) if len(row) > 1)
            agreement[separator] = max(widths.values(), default=0)
    if any(agreement.values()) and not _is_one_column_with_decimal_commas(lines):
        return max(agreement, key=agreement.__getitem__)
    words = " ".join(body).split()
    spaced_numbers = sum(bool(VALUE.fullmatch(word)) for word in words) * 2 > len(words)
    return SPACES if spaced_numbers and len(words) > len(body) else ONE_COLUMN


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    """Tell 0,05 from two columns of whole numbers: by a single name on top, or a leading zero."""
    matches = [re.fullmatch(r"-?\d+(?:,(\d+)([eE][-+]?\d+)?)?", line.strip()) for line in lines]
    if not all(matches[len(lines) // 2 :]):
        return False
    titles = [line for line, match in zip(lines, matches, strict=True) if not match]
    if titles:
        return "," not in titles[-1]
    fractions = [match[1] or "" for match in matches if match]
    return any(re.match(r"0\d", digits) for digits in fractions) or max(map(len, fractions)) == 1


def find_header(rows: list[list[str]]) -> Header:
    """Find the column names among titles, export details and a row of units."""
    used = [number for number, row in enumerate(rows) if any(row)]
    if not used:
        raise InputError("the file is empty. Export it again.")
    body = [rows[number] for number in used[len(used) // 2 :]]
    width = median_low(_filled(row) for row in body)
    numeric = _numeric_columns(body)
    wide = [number for number in used if _filled(rows[number]) >= width]
    data = next((n for n in wide if numeric and not _words(rows[n], numeric)), len(rows))
    named = [n for n in used if n < data and _is_names(rows[n], numeric)]
    if numeric and not named:
        return _header_without_words(rows, wide[0])
    # Above numbers alone, the nearest words name them. Elsewhere those could be a mistyped row.
    candidates = (named[::-1] if len(numeric) >= width else named) or wide[:1]
    header = max(
        candidates, key=lambda n: (not _is_units(rows[n]), sum(map(_is_word, set(rows[n]))))
    )
    if header + 1 < len(rows) and _is_units(rows[header + 1]):
        return Header(rows[header], [cell.strip("()[]-") for cell in rows[header + 1]], header + 2)
    return Header(rows[header], [], header + 1)


def _header_without_words(rows: list[list[str]], first: int) -> Header:
    """Names that are numbers, as pandas writes them, or no names at all."""
    below = {cell for later in rows[first + 1 :] for cell in later}
    words = {cell for cell in rows[first] if _is_word(cell) and not re.search(r"\d\.\d", cell)}
    if words - below:
        return Header(rows[first], [], first + 1)
    while first and any(rows[first - 1]) and not any(map(_is_word, rows[first - 1])):
        first -= 1
    cells = [cell for cell in rows[first] if cell]
    if len(rows[first]) > 1 and cells == [str(number) for number in range(len(cells))]:
        return Header(rows[first], [], first + 1)
    return Header([], [], first)


def _numeric_columns(body: list[list[str]]) -> list[int]:
    lead: Counter[int] = Counter()
    for row in body:
        for column, cell in enumerate(row):
            lead[column] += 2 if VALUE.fullmatch(cell) else -_is_word(cell)
    return [column for column, count in lead.items() if count > 0]


def _is_names(row: list[str], numeric: list[int]) -> bool:
    return _words(row, numeric) * 2 >= len(numeric) > 0


def _is_units(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    unit_like = [c for c in cells if quantity(c) or re.fullmatch(r"[(\[].*[)\]]|[-%]|°.|ppm|kW", c)]
    return len(unit_like) * 2 > len(cells) and not any(map(VALUE.fullmatch, cells))


def _words(row: list[str], columns: list[int]) -> int:
    return sum(_is_word(row[column]) for column in columns if column < len(row))


def _is_word(cell: str) -> bool:
    return not (
        VALUE.fullmatch(cell) or cell.lower() in NO_VALUE or cell.lower() in ("inf", "-inf")
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))
