"""Cuts a SQL statement into pieces, so that a summary can keep its tables and filters without the rest."""

from collections.abc import Iterator, Sequence

from contexts.history.selection import Kind, Piece
from memory.conversations.sql import FILTER_CLAUSES, TABLE_CLAUSES, Statement, Token

# A longer list, as in `IN (…)`, is shown by its first values.
MOST_VALUES = 8


def query_pieces(statement: Statement) -> list[Piece]:
    pieces: list[Piece] = []
    opening = table = None
    for part in _parts(statement.tokens):
        kind, priority = _worth(part)
        glue = "\n" if not pieces else " " if part[0].gap else ""
        piece = Piece(_written(part), kind, table or opening, glue, priority)
        if part[0].clause in TABLE_CLAUSES and part[0].opens_clause:
            # A condition says little without the table before it.
            piece.needs, table = opening, piece
        elif part[0].word == "select":
            piece.needs, opening, table = opening, piece, None
        opening = opening or piece
        pieces.append(piece)
    return pieces


def _parts(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """A part is a clause, one of its conditions, or one selected column."""
    part: list[Token] = []
    in_between, open_cases = False, 0
    for token in tokens:
        word = token.word if token.kind == "keyword" and not token.nested else ""
        open_cases += (word == "case") - (word == "end")
        starts_condition = word in ("and", "or") and token.clause in FILTER_CLAUSES and not (in_between or open_cases)
        last = part[-1] if part else token
        starts_column = last.clause == "select" and not last.nested and last.word in ("select", ",")
        leaves_subquery = token.text == ")" and not last.nested
        if part and (token.opens_clause or starts_condition or starts_column or leaves_subquery):
            yield part
            part = []
        part.append(token)
        in_between = word == "between" or (in_between and word != "and")
    yield part


def _worth(part: Sequence[Token]) -> tuple[Kind, int]:
    clause = part[0].clause
    words = {token.word for token in part}
    if clause in FILTER_CLAUSES:
        only_joins = clause == "on" and all(token.kind == "name" or token.word in "on and . =" for token in part)
        return (Kind.DETAIL, 0) if only_joins else (Kind.FILTER, 2)
    if clause in TABLE_CLAUSES or clause in ("", "with", "set", "union", "union all"):
        return Kind.FILTER, 1
    if words == {"select"}:
        return Kind.LABEL, 0
    if clause == "select" and words & {"when", "where", "=", "<", ">", "<=", ">=", "<>", "!="}:
        return Kind.FILTER, 0
    is_measure = clause == "select" and "(" in words
    return Kind.DETAIL, 2 if is_measure or clause in ("group by", "limit") else 1


def _written(part: Sequence[Token]) -> str:
    """Writes the tokens on one line, without comments."""
    written, values = [], 0
    for token in part:
        values = values + (token.kind == "value") if token.kind == "value" or token.text == "," else 0
        if values <= MOST_VALUES:
            written.append(f" {token.text}" if token.gap else token.text)
        elif written[-1] != " …":
            written.append(" …")
    return "".join(written).strip()
