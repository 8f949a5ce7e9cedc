"""mlforecast with Poisson LightGBM, on lags, rolling means, the season and the position.

    python benchmarks/forecasts_peer.py PANEL.npz ANSWER.npz THREADS

It imports nothing of EUPAS, since mlforecast needs an older pandas and so its own interpreter.
"""

import sys
from time import perf_counter

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import ExpandingMean, RollingMean

PANEL, ANSWER, THREADS = sys.argv[1:]
CALENDARS = {"month": ("MS", "month", (3, 6, 12, 24)), "week": ("W-MON", "week", (4, 13, 26, 52))}


def frame(counts: np.ndarray, starts: np.ndarray, centres: np.ndarray) -> pd.DataFrame:
    k, n, p = counts.shape
    target, region, period = np.indices((k, n, p)).reshape(3, -1)
    return pd.DataFrame(
        {
            "unique_id": target * n + region,
            "ds": starts[period].astype("datetime64[ns]"),
            "y": counts.ravel().astype(np.float32),
            "target": target,
            "east": centres[region, 0],
            "north": centres[region, 1],
        }
    )


def forecast(rows: pd.DataFrame, period: str, horizon: int) -> np.ndarray:
    frequency, season, windows = CALENDARS[period]
    means = [ExpandingMean(), *(RollingMean(n, min_samples=1) for n in windows)]
    trees = LGBMRegressor(
        objective="poisson", n_estimators=150, n_jobs=int(THREADS), random_state=0, verbose=-1
    )
    model = MLForecast(
        {"mean": trees},
        frequency,
        lags=[1, 2, 3],
        lag_transforms={1: means},
        date_features=[season],
        num_threads=int(THREADS),
    )
    model.fit(rows, static_features=["target", "east", "north"])
    return model.predict(horizon)["mean"].to_numpy()


def main() -> None:
    panel = np.load(PANEL)
    counts, starts, centres = panel["counts"], panel["starts"], panel["centres"]
    asked = str(panel["period"]), int(panel["horizon"])
    forecast(frame(counts[:, :10], starts, centres), *asked)
    means, seconds = [], []
    for origin in panel["origins"]:
        rows, start = frame(counts[..., :origin], starts, centres), perf_counter()
        means.append(forecast(rows, *asked).reshape(*counts.shape[:2], -1))
        seconds.append(perf_counter() - start)
    np.savez(ANSWER, mean=np.concatenate(means, 2), seconds=seconds)


if __name__ == "__main__":
    main()
