import pytest

from eupas.model.forecast.calendar import CALENDARS, backtest_origins


@pytest.mark.parametrize("period", CALENDARS)
def test_a_backtest_tiles_the_end_of_a_history_and_at_most_half_of_it(period):
    assert not backtest_origins(period, 1)[0]
    for length in range(2, 80):
        origins, window = backtest_origins(period, length)
        tested = [origin + step for origin in origins for step in range(window)]
        assert tested == list(range(origins[0], length))
        assert origins[0] >= length / 2
