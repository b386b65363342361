"""The built-in summary is a round's own words. A number keeps its label, a row its name, and a query its filters."""

import re
from collections.abc import Iterator, Sequence

from contexts.history.prose import ProseReader
from contexts.history.queries import query_pieces
from contexts.history.relevance import answer_sentences, question_sentences
from contexts.history.selection import Kind, Piece, Selection
from contexts.history.tables import RULE, Table, table_at
from memory.conversations.arguments import argument_values
from memory.conversations.messages import ToolCall
from memory.conversations.models import Message
from memory.conversations.sql import find_statements, starts_line
from memory.language.terms import keywords
from memory.language.tokens import count_tokens

SUMMARY_TOKENS = 240
# Prose without figures gets no more than these, so only a round with figures or queries nears the whole budget.
QUESTION_TOKENS = 60
ANSWER_TOKENS = 70
# Filters and sentences with figures get this much before a long table can take the rest.
FILTER_TOKENS = 100
FIGURE_TOKENS = 40
DETAIL_TOKENS = 50
LEFTOVER_TOKENS = 30
CHARACTERS_READ = 20_000
# A shorter query in the middle of a line is read as part of its sentence.
INLINE_QUERY_LENGTH = 60
SHORT_ARGUMENT_LENGTH = 60
MOST_ARGUMENTS = 20

_MARKUP = re.compile(r"^[ \t]*+(?:```|~~~)\w*+|```|\*\*", re.MULTILINE)

# A table is cut into pieces last, when it is known how much room the rest leaves. It comes with its caption.
_Part = Piece | tuple[Table, Piece | None]


def summarise_round(messages: Sequence[Message], entities: Sequence[str]) -> str:
    def said_by(role: str) -> str:
        return "\n".join(message.content for message in messages if message.role == role).strip()

    calls = [call for message in messages for call in message.tool_calls]
    summary = summarise(said_by(Message.Role.USER), said_by(Message.Role.ASSISTANT), entities, calls)
    # A round of only system text or tool output has nothing to tell, and is still done with.
    return summary or "…"


def summarise(question: str, answer: str, entities: Sequence[str], calls: Sequence[ToolCall] = ()) -> str:
    """The summary reads "question → calls and answer [entities that those lack]"."""
    question, answer = question[:CHARACTERS_READ], answer[:CHARACTERS_READ]
    queries: set[str] = set()
    asked_parts = _read(question, ProseReader(entities, is_answer=False), queries)
    answered_parts = _read(answer, ProseReader(entities, is_answer=True), queries)
    asked, answered = _fit_tables([asked_parts, [*_call_pieces(calls, queries), *answered_parts]], question)
    both = [*answered, *asked]

    selection = Selection([asked, answered], SUMMARY_TOKENS)
    selection.take(question_sentences(asked, answered, entities), QUESTION_TOKENS)
    filters = _of_kind(Kind.FILTER, both)
    selection.take(filters, FILTER_TOKENS)
    telling = answer_sentences(asked, answered, entities, ANSWER_TOKENS)
    selection.take(telling[:1], FIGURE_TOKENS)
    selection.take(_of_kind(Kind.ROW, answered))
    selection.take(piece for piece in filters if piece.priority >= 0)
    selection.take(_of_kind(Kind.FIGURE, [*telling, *both]))
    selection.take(_of_kind(Kind.ROW, asked))
    spent = sum(piece.tokens for piece in answered if piece.kind is Kind.PROSE and piece in selection)
    selection.take(telling, ANSWER_TOKENS - spent)
    selection.take([*filters, *_of_kind(Kind.DETAIL, both)], DETAIL_TOKENS)
    return _with_leftovers(selection.text(), entities)


def _read(text: str, reader: ProseReader, queries: set[str]) -> list[_Part]:
    parts: list[_Part] = []
    place = 0
    for statement in find_statements(text):
        if starts_line(text, statement.start) or statement.end - statement.start > INLINE_QUERY_LENGTH:
            parts += _read_lines(text[place : statement.start].rstrip("`"), reader)
            parts += _unless_repeated(query_pieces(statement), queries)
            reader.end_block()
            place = statement.end + text.startswith((";", "`"), statement.end)
    parts += _read_lines(text[place:], reader)
    # "Sure!" is the whole answer to some questions, and "Thanks!" all that some users say.
    return parts or ([Piece(" ".join(text.split())[:40], Kind.PROSE)] if text.strip() and not place else [])


def _read_lines(text: str, reader: ProseReader) -> Iterator[_Part]:
    lines, place = _MARKUP.sub("", text).splitlines(), 0
    while place < len(lines):
        if RULE.fullmatch(lines[place]):
            place += 1
        elif table := table_at(lines, place):
            yield table, reader.heading
            reader.end_block()
            place += table.lines
        else:
            yield from reader.read(lines[place])
            place += 1


def _call_pieces(calls: Sequence[ToolCall], queries: set[str]) -> list[Piece]:
    """Calls before the last get priorities below zero, because a later call often corrects an earlier one."""
    pieces: list[Piece] = []
    unread = CHARACTERS_READ
    for age, call in enumerate(reversed(calls)):
        if unread <= 0:
            break
        values = argument_values(call)
        code = "\n".join(f"```\n{value}\n```" for _key, value in values)[:unread]
        unread -= len(code) + len(call["name"])
        found = [query_pieces(statement) for statement in find_statements(code)] or [_plain_call(call["name"], values)]
        own = [piece for query in found for piece in _unless_repeated(query, queries)]
        for piece in own:
            piece.priority -= 3 * age
        pieces = own + pieces
    return pieces


def _plain_call(name: str, values: Sequence[tuple[str, str]]) -> list[Piece]:
    """The short arguments of a call that holds no SQL are its filters, such as `start=2026-01-01`."""
    pieces = [Piece(name, Kind.DETAIL, glue="\n")]
    for key, value in values[:MOST_ARGUMENTS]:
        text = " ".join(f"{key}={value}"[: 2 * SHORT_ARGUMENT_LENGTH].removeprefix("=").split())
        is_short = len(text) <= SHORT_ARGUMENT_LENGTH
        pieces.append(Piece(text if is_short else f"{text}…", Kind.FILTER if is_short else Kind.DETAIL, pieces[0]))
    return pieces


def _unless_repeated(query: list[Piece], seen: set[str]) -> list[Piece]:
    text = "".join("".join(piece.text for piece in query).casefold().split())
    if text in seen:
        return []
    seen.add(text)
    return query


def _fit_tables(sides: Sequence[Sequence[_Part]], question: str) -> Iterator[list[Piece]]:
    def tokens(parts: Sequence[_Part], *kinds: Kind) -> int:
        return sum(part.tokens for part in parts if isinstance(part, Piece) and part.kind in kinds)

    parts = [part for side in sides for part in side]
    tables = [part for part in parts if not isinstance(part, Piece)]
    room = SUMMARY_TOKENS - tokens(parts, Kind.ROW) - sum(caption.tokens for _table, caption in tables if caption)
    room -= min(tokens(sides[0], Kind.PROSE, Kind.FIGURE), QUESTION_TOKENS)
    room -= min(tokens(parts, Kind.FILTER, Kind.LABEL), FILTER_TOKENS)
    room -= min(tokens(sides[1], Kind.PROSE, Kind.FIGURE), FIGURE_TOKENS)
    asked = set(keywords(question)) if tables else set()
    for side in sides:
        pieces: list[Piece] = []
        for part in side:
            if isinstance(part, Piece):
                pieces.append(part)
            else:
                table, caption = part
                header, *rows = table.pieces(room // len(tables) - 5, asked)
                header.needs = caption
                pieces += [header, *rows]
        yield pieces


def _of_kind(kind: Kind, pieces: Sequence[Piece]) -> list[Piece]:
    return sorted((piece for piece in pieces if piece.kind is kind), key=lambda piece: -piece.priority)


def _with_leftovers(summary: str, entities: Sequence[str]) -> str:
    """Only names are listed. A number would mean nothing there, away from its label."""
    folded, listed = summary.casefold(), summary
    most = min(count_tokens(summary) + LEFTOVER_TOKENS, SUMMARY_TOKENS)
    names: list[str] = []
    for entity in entities:
        longer = f"{summary} [{'; '.join([*names, entity])}]".strip()
        if entity.rpartition(".")[2].casefold() not in folded and count_tokens(longer) <= most:
            names.append(entity)
            listed = longer
    return listed
