"""The columns that an export has for each target: each one's ending, and its field in an answer.

None ends as another does, or a target named `crime_change` would take a column from `crime`.
"""

ESTIMATES = ("prediction", "median", "lower", "upper", "extrapolated")

TRANSFERRED = "transferred"
"""Only a target that comes from a base has it."""

FORECAST = {
    "forecast": "prediction",
    "forecast_low": "lower",
    "forecast_high": "upper",
    "forecast_period": "period",
}

TRENDS = {
    "recent": "recent",
    "before": "before",
    "change": "change",
    "change_low": "lower",
    "change_high": "upper",
    "trend": "trend",
    "trend_relative": "relative_trend",
    "hot_spot": "hot_spot",
    "hot_spot_z": "hot_spot_z",
}
