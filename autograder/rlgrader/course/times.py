"""Reading the times that people and learning platforms write."""

import re
import warnings
from datetime import datetime, time, tzinfo

from dateutil import parser

END_OF_DAY = time(23, 59, 59)
YEAR_FIRST = re.compile(r"\s*[0-9]{4}\D")
DAY_FIRST = re.compile(r"\s*[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{4}")  # Dates with dots put the day first.


def parse_time(text: str, zone: tzinfo | None = None) -> datetime:
    """A date alone is the end of that day. Raises a ValueError if the text is no date, or is ambiguous."""
    advice = "write it like 2030-03-01 23:59"
    # The text is parsed twice, with different defaults. A field that differs was missing or ambiguous.
    defaults = datetime(1904, 1, 1, 0), datetime(1908, 3, 3, 1)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            first = parser.parse(text, default=defaults[0], dayfirst=bool(DAY_FIRST.match(text)))
            second = parser.parse(text, default=defaults[1], dayfirst=not YEAR_FIRST.match(text))
        first.utcoffset()  # Raises if the offset is out of range.
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
        raise ValueError(f"{text!r} is not a date: {advice}") from None
    if first.date() != second.date() or not re.search(r"(?<![0-9])2[0-9]{3}(?![0-9])", text):
        raise ValueError(f"{text!r} could be more than one day: {advice}")
    if first.hour != second.hour:
        first = datetime.combine(first.date(), END_OF_DAY)
    return first.replace(tzinfo=first.tzinfo or zone)


def time_or_none(text: str, zone: tzinfo | None = None) -> datetime | None:
    try:
        return parse_time(text, zone)
    except ValueError:
        return None
