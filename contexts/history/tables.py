"""Reads Markdown and plain-text tables, and narrows one to a budget. A row always keeps its name."""

import csv
import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from contexts.history.selection import Kind, Piece
from memory.language.terms import keywords
from memory.language.tokens import count_tokens

MOST_COLUMNS = 12
LONGEST_CELL = 80
# Lines that show no figures by this row are prose, and are read no further as a table.
ROWS_TRIED = 8

RULE = re.compile(r"[-=+|:\s─-╿]{3,}")
_BAR = re.compile(r"(?<!\\)[|│┃｜]")
_WIDE_GAP = re.compile(r"[ \u3000]{2,}|\u3000")
_NUMBER = re.compile(r"[-+−▲▼↑↓(~≈约約]?[$€£¥￥]?\d[\d,. ]*+[^\d]{0,6}")
_THOUSANDS = re.compile(r"[^\da-zA-Z,\"-]\d{1,3},\d{3}(?!\d)")
_RANK = re.compile(r"[#第]?(\d+)[.位名]?")


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # The first is the header.
    lines: int  # How many lines of the text it takes.

    def pieces(self, budget: int, asked: Set[str]) -> list[Piece]:
        """Columns go before rows do. The names stay, and the column of numbers that was asked about."""
        names, others = self._columns(asked)
        count = len(others)
        while count > 1 and not self._fits([*names, *others[:count]], budget):
            count -= 1
        header, *rows = self._written([*names, *others[:count]])
        top = Piece(header, Kind.LABEL, glue="\n")
        pieces = [Piece(row, Kind.ROW, top, "\n") for row in rows]
        # The last row is often the total, or the latest.
        pieces[0].priority, pieces[-1].priority = 2, 1
        return [top, *pieces]

    def _columns(self, asked: Set[str]) -> tuple[list[int], list[int]]:
        """Returns the columns that name a row, and the others with the most wanted first."""
        header, *body = self.rows
        columns = list(range(len(header)))
        ranks = [(rank := _RANK.fullmatch(row[0])) and rank[1] for row in body]
        numeric = {n for n in columns if _is_numeric([row[n] for row in body])}
        if len(columns) > 2 and 1 not in numeric and ranks == [str(n + 1) for n in range(len(body))]:
            columns.pop(0)
        first_number = next((place for place, n in enumerate(columns) if place and n in numeric), 1)
        names, others = columns[: min(first_number, 3)], columns[min(first_number, 3) :]
        others.sort(key=lambda n: (-len(asked & set(keywords(header[n]))), n not in numeric))
        return names, others[:MOST_COLUMNS]

    def _fits(self, columns: Sequence[int], budget: int) -> bool:
        return len(self.rows) < budget and count_tokens("\n".join(self._written(columns))) <= budget

    def _written(self, columns: Sequence[int]) -> list[str]:
        return ["|".join(_clipped(row[n]) for n in sorted(columns)) for row in self.rows]


def table_at(lines: Sequence[str], start: int) -> Table | None:
    """A table is two or more lines with the same number of cells. Rules between them are passed over."""
    for split, is_marked in _LAYOUTS:
        width = len(split(lines[start]))
        if width < 2:
            continue
        rows: list[list[str]] = []
        end = start
        while end < len(lines):
            if len(rows) == ROWS_TRIED and not (is_marked or _holds_figures(rows)):
                break
            if not RULE.fullmatch(lines[end]):
                if len(cells := split(lines[end])) != width:
                    break
                rows.append([" ".join(cell.split()) for cell in cells])
            end += 1
        if len(rows) >= 2 and (is_marked or _holds_figures(rows)):
            return Table(rows, end - start)
    return None


def _holds_figures(rows: Sequence[Sequence[str]]) -> bool:
    """Prose can have wide gaps and commas too, but not a column of numbers between them."""
    return len(rows) > 2 and any(map(_is_numeric, zip(*rows[1:], strict=True)))


def _is_numeric(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _between_bars(line: str) -> list[str]:
    cells = _BAR.split(line.strip())
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def _between_commas(line: str) -> list[str]:
    """Prose has a space after a comma, and a thousands separator alone makes no table."""
    if ", " in line or _THOUSANDS.search(line):
        return []
    return next(csv.reader([line]), [])


def _clipped(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL].rstrip('0123456789,.')}…"


# Each way to split a line, and whether its separator alone marks a table.
_LAYOUTS: Sequence[tuple[Callable[[str], list[str]], bool]] = (
    (_between_bars, True),
    (lambda line: line.lstrip("\t").split("\t"), True),
    (lambda line: _WIDE_GAP.split(line.strip()), False),
    (_between_commas, False),
)
