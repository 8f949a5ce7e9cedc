"""A target's forecasts, as they are stored and served."""

from dataclasses import dataclass

from ..arrays import Array


@dataclass(frozen=True, eq=False)
class CountForecast:
    """[N, H] each."""

    mean: Array
    lower: Array
    median: Array
    upper: Array


@dataclass(frozen=True, eq=False)
class Forecast:
    ahead: CountForecast
    """From the period after the history's last."""
    sum_lower: Array
    sum_upper: Array
    """[N, H], of a region's sum over the periods up to each."""
    city_covariance: Array
    local_covariance: Array
    """[H, H], of the relative errors that all regions share, and of those that each has alone."""
    excess: float
    """A count's variance beyond Poisson's, for each expected event."""
    neighbour_correlation: float
    backtest: CountForecast | None
    """Of the history's last periods. None if it is too short for a backtest."""
