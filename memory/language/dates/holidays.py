"""The day on which a holiday falls, from data/holidays.toml."""

from datetime import date

from dateutil.easter import easter

from memory.language.dates.days import DAY, months_from, nth_weekday
from memory.language.dates.rules import read_data


def holiday_in(year: int, name: str) -> date:
    """Raises ValueError for a year that a lunar holiday's table doesn't cover."""
    rule = read_data("holidays")[name]
    day: date
    if "from" in rule:
        day = easter(year) if rule["from"] == "easter_sunday" else holiday_in(year, rule["from"])
    elif "days" in rule:
        listed = rule["days"].split()
        index = year - rule["first_year"]
        if not 0 <= index < len(listed):
            raise ValueError(f"{name} isn't listed for {year}.")
        day = date.fromisoformat(f"{year}-{listed[index]}")
    elif "weekday" in rule:
        day = nth_weekday(months_from(year, rule["month"]), rule["weekday"], rule["nth"])
    else:
        day = date(year, rule["month"], rule["day"])
    return day + int(rule.get("plus", 0)) * DAY
