"""What a fictional user says over time, and an installation in this process to say it to."""

import os
import random
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import django

ROOT = Path(__file__).resolve().parents[2]
KINDS = ("milestone", "decision", "commitment", "lesson", "preference", "fact")
LANGUAGES = {"en": 2, "zh": 1, "ja": 1}  # By weight.
OPEN_PROJECTS = 3  # In each language at any time.
RESTATED, CORRECTED = 0.08, 0.05


@dataclass(frozen=True)
class Said:
    text: str
    kind: str
    question: str = ""
    answer: tuple[str, ...] = ()  # A hit answers the question when it holds all of these.
    correction: str = ""  # With {v} for the new value.


class Diary:
    def __init__(self, *, seed: int, everyday_share: float, statements_per_project: int = 14) -> None:
        self.chance = random.Random(seed)
        self._everyday_share, self._per_project = everyday_share, statements_per_project
        self._work = tomllib.loads((ROOT / "benchmarks/data/year/work.toml").read_text("utf-8"))
        self._everyday = [
            Said(text, kind)
            for language in LANGUAGES
            for line in (ROOT / f"reflection/training/plain/{language}.tsv").read_text("utf-8").splitlines()
            for kind, text in [line.split("\t")[:2]]
            if kind in KINDS
        ]
        self.chance.shuffle(self._everyday)
        self._told = dict.fromkeys(LANGUAGES, 0)
        self._earlier: dict[str, tuple[Said, str, str]] = {}  # By question, with its language and sort of value.

    def new(self, day: date) -> Said:
        if self._everyday and self.chance.random() < self._everyday_share:
            return self._everyday.pop()
        language = self.chance.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]
        data = self._work[language]
        self._told[language] += 1
        while True:
            fact = self.chance.choice(data["facts"])
            slots = {"p": self._project(language), "x": self.chance.choice(data["things"].split("|"))}
            if (question := fact["question"].format(**slots)) not in self._earlier:
                break
        value, wording = self._value(data, fact["value"], day), self.chance.choice(fact["wordings"])
        correction = fact.get("correction", "").format(**slots, v="{v}") if wording == fact["wordings"][0] else ""
        said = Said(wording.format(**slots, v=value), fact["kind"], question, (*slots.values(), value), correction)
        self._earlier[question] = said, language, fact["value"]
        return said

    def next(self, day: date) -> Said:
        """Something new, said again, or corrected."""
        roll, earlier = self.chance.random(), list(self._earlier.values())
        if roll < CORRECTED and (correctable := [entry for entry in earlier if entry[0].correction]):
            old, language, sort = self.chance.choice(correctable)
            value = self._value(self._work[language], sort, day)
            said = replace(old, text=old.correction.format(v=value), answer=(*old.answer[:-1], value))
            self._earlier[said.question] = said, language, sort
            return said
        if roll < CORRECTED + RESTATED and earlier:
            old, language, _sort = self.chance.choice(earlier)
            return replace(old, text=self.chance.choice(self._work[language]["restated"]).format(text=old.text))
        return self.new(day)

    def _project(self, language: str) -> str:
        data = self._work[language]
        names, parts = data["names"].split(), data["parts"].split("|")
        number = self._told[language] // self._per_project + self.chance.randrange(OPEN_PROJECTS)
        lap, place = divmod(number, len(names) * len(parts))
        name = names[place % len(names)] + (str(lap + 1) if lap else "")
        return str(data["project"].format(name=name, part=parts[place // len(names)]))

    def _value(self, data: dict[str, Any], sort: str, today: date) -> str:
        if sort == "number":
            return str(self.chance.randrange(11, 9000))
        if sort == "person":
            return str(self.chance.choice(data["people"].split("|")))
        day = today + timedelta(self.chance.randrange(3, 60))
        return str(data["date"].format(day=day.day, month=day.month, month_name=f"{day:%B}", year=day.year))


@contextmanager
def installation(*, embedder: bool = False) -> Iterator[None]:
    """Empty, with no worker and no language model. Import models only inside it."""
    with tempfile.TemporaryDirectory() as home:
        os.environ |= dict.fromkeys(("DATABASE_URL", "CELERY_BROKER_URL", "DAYBOOK_VALKEY_URL", "DAYBOOK_LLM_URL"), "")
        os.environ |= {"DAYBOOK_HOME": home, "DJANGO_SETTINGS_MODULE": "config.settings"}
        os.environ |= {} if embedder else {"DAYBOOK_EMBEDDER": "none"}
        django.setup()
        from config.runtime import database
        from memory.ai import embedder as models

        if embedder:
            models.prepare(print)
            models.wanted()  # Raises if it is missing, where search would quietly go by keywords.
        with database.running_stores():
            database.migrate()
            yield
