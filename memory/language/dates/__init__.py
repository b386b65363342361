"""Reads the days and periods that English, Chinese and Japanese text names. Pure: no database, clock or network."""

from memory.language.dates.resolver import DateMention, Period, find_dates, find_deadline, find_periods
from memory.language.dates.tense import Tense

__all__ = ["DateMention", "Period", "Tense", "find_dates", "find_deadline", "find_periods"]
