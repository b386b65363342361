"""When a signal falls due. The date is read from the user's words by the resolver, whichever method found them."""

from datetime import date, datetime

from memory.language.dates import find_dates, find_deadline


def due_date(quote: str, said_at: datetime) -> date | None:
    mention = find_deadline(quote, said_at)
    return mention.date if mention else None


def is_over(kind: str, quote: str, said_at: datetime) -> bool:
    """Whether a deadline or reminder names only days that had passed when it was said."""
    if kind not in ("deadline", "reminder") or due_date(quote, said_at):
        return False
    days = [mention.date for mention in find_dates(quote, said_at, prefer="future") if not mention.vague]
    return bool(days) and max(days) < said_at.date()
