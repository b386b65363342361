"""Tells the sentences that a user wrote from what they pasted: code, markup, letters, transcripts and quotations."""

import re
from bisect import bisect_left
from collections import defaultdict

from memory.language.sentences import QUOTATION, Sentence, split_sentences
from reflection.extraction.lexicon import says

# Past these sizes it is a document or a dump, not something said.
MAX_SENTENCE_LENGTH = 500
MAX_SENTENCES = 200

_FENCE = re.compile(r'(```|~~~|""")(?:.*?\1|.*)', re.DOTALL)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w:-]{0,60}+)(?:\s[^<>]{0,1000}+)?>")
# Agents wrap the user's own words in these.
_OWN_TAGS = {"user_query", "user_message", "user_input", "b", "i", "em", "strong", "p"}
_SUPPLIED_TAGS = ("memory", "memories", "daybook", "recall", "context", "session")
_LINE = re.compile(r"[^\r\n]+")
_FOREIGN_LINE = re.compile(
    r"^\s*+(?:[>＞|$]|#|//|--\s|at \S+\(|File \"|Traceback)"
    r"|^\s*+(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\[?(?:ERROR|WARN|INFO|DEBUG)\b)"
    r"|^\s*+(?:def|class|import|const|let|var|function|return|SELECT|INSERT|UPDATE)\s[^'\n]*[=(*:;]"
    r"|[{}]\s*+$|\);\s*+$|^\s*+[{\[]\s*+[\"{]|^\s*+[\w.\[\]]++ ?[+:]?= ?\S|^\s*+\"[^\"]++\":|^\s*+[\w.]++\(.*\)$"
)
_LABEL = re.compile(r"\s*+(?:\[[^\]]{1,20}\] ?)?(?P<label>[^\W\d][\w .]{0,20})(?::\s|：)\s*+\S")
_COLON = re.compile(r"(?<!\d)[:：](?!//)|[:：](?![\d/])")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|[我私僕。]|です|ます")


def own_sentences(text: str) -> list[Sentence]:
    prose = _blank_lines(_blank_markup(_FENCE.sub(lambda block: _blank(block[0]), text)))
    found = split_sentences(prose)
    if len(found) > MAX_SENTENCES:
        found = found[: MAX_SENTENCES // 2] + found[-MAX_SENTENCES // 2 :]
    own: list[Sentence] = []
    for sentence in found:
        opening = sentence.text[:MAX_SENTENCE_LENGTH]
        if says("points_back", opening) and (says("introduces", opening) or says("question", opening)):
            own.clear()
        if _introduces_paste(opening):
            break
        is_intact = text.startswith(sentence.text, sentence.start)
        if is_intact and len(sentence.text) <= MAX_SENTENCE_LENGTH and not _quotes_someone(sentence.text):
            own.append(sentence)
    return own


def _blank(text: str) -> str:
    """Line breaks keep every position, and end the sentence before them."""
    return "\n" * len(text)


def _blank_markup(text: str) -> str:
    tags = list(_TAG.finditer(text))
    closings = defaultdict(list)
    for tag in tags:
        if tag["closes"]:
            closings[tag["name"]].append(tag.end())
    pieces, done = [], 0
    for tag in tags:
        if tag.start() < done:
            continue
        end, ends = tag.end(), closings[tag["name"]]
        if not tag["closes"] and tag["name"] not in _OWN_TAGS and not tag[0].endswith("/>"):
            if (following := bisect_left(ends, end)) < len(ends):
                end = ends[following]
            elif tag["name"].startswith(_SUPPLIED_TAGS):
                end = len(text)
            else:
                continue
        pieces += [text[done : tag.start()], _blank(text[tag.start() : end])]
        done = end
    return "".join(pieces) + text[done:]


def _blank_lines(text: str) -> str:
    labelled = []
    greeting = None
    for line in _LINE.finditer(text):
        opening = line[0][:MAX_SENTENCE_LENGTH].strip()
        if greeting is not None and says("signs_off", opening):
            text = text[:greeting]
            break
        if greeting is None and says("greets", opening):
            greeting = line.start()
        if (label := _LABEL.match(opening)) and not says("own_label", label["label"]):
            labelled.append(line.start())
        # One labelled line is a way of speaking; two are a transcript or a form.
        if len(labelled) == 2 or says("letter_head", opening):
            text = text[: labelled[0] if len(labelled) == 2 else line.start()]
            break
    return _LINE.sub(lambda line: _blank(line[0]) if _FOREIGN_LINE.search(line[0][:2000]) else line[0], text)


def _introduces_paste(sentence: str) -> bool:
    if colon := _COLON.search(sentence):
        lead = sentence[: colon.start()]
        if not says("own_label", lead) and says("introduces", lead):
            return True
    return says("announces", sentence)


def _quotes_someone(sentence: str) -> bool:
    """A name or a term may be quoted; speech may not."""
    return any(
        len(quotation) > max(12, 0.6 * len(sentence)) or (len(quotation) > 8 and _FIRST_PERSON.search(quotation))
        for quotation in QUOTATION.findall(sentence)
    )
