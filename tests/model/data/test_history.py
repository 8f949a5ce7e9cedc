from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eupas.model.data.history import first_days, period_numbers

PANDAS = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}


@pytest.mark.parametrize("period", PANDAS)
@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_periods_start_where_those_of_pandas_do(period, day):
    number = period_numbers(np.array([day], "datetime64[D]"), period)
    expected = pd.Period(day, PANDAS[period])
    starts = first_days(number + np.arange(2), period).tolist()
    assert starts == [expected.start_time.date(), (expected + 1).start_time.date()]
