"""What the forecaster assumes of each length of period."""

from dataclasses import dataclass

from ..data.history import Period


@dataclass(frozen=True)
class Calendar:
    """All in periods."""

    year: int
    cycle: float
    """The season that differs most between regions: the week for days, and otherwise the year."""
    memory: float
    """The longest half-life."""
    window: int
    """The horizon that the forecaster is trained and backtested on."""
    origins: int
    """Of the backtest."""
    horizon: int
    """The furthest that it forecasts."""


CALENDARS: dict[Period, Calendar] = {
    "day": Calendar(year=364, cycle=7, memory=1400, window=3, origins=5, horizon=31),
    "week": Calendar(year=52, cycle=52.18, memory=300, window=4, origins=6, horizon=26),
    "month": Calendar(year=12, cycle=12, memory=200, window=3, origins=4, horizon=12),
    "quarter": Calendar(year=4, cycle=4, memory=70, window=2, origins=3, horizon=8),
    "year": Calendar(year=1, cycle=1, memory=20, window=1, origins=3, horizon=3),
}


def backtest_origins(period: Period, length: int) -> tuple[range, int]:
    """The origins and their horizon. They tile the end of a history, and at most half of it."""
    calendar = CALENDARS[period]
    window = max(min(calendar.window, length // 4), 1)
    origins = min(calendar.origins, length // 2 // window)
    return range(length - origins * window, length, window), window
