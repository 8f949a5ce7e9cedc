from datetime import date

import pytest

from eupas.model import words


@pytest.mark.parametrize(
    ("start", "end", "text"),
    [
        ("2015-10-05", "2015-10-05", "5 October 2015"),
        ("2015-10-05", "2015-10-11", "5 to 11 October 2015"),
        ("2015-09-28", "2015-10-04", "28 September to 4 October 2015"),
        ("2015-10-05", "2016-10-05", "5 October 2015 to 5 October 2016"),
        ("2016-02-01", "2016-02-29", "February 2016"),
        ("2015-10-01", "2015-12-31", "October to December 2015"),
        ("2014-10-01", "2015-10-31", "October 2014 to October 2015"),
        ("2014-01-01", "2015-12-31", "2014 to 2015"),
    ],
)
def test_dates(start, end, text):
    assert words.dates(date.fromisoformat(start), date.fromisoformat(end)) == text


def test_only_a_name_that_is_plural_is_a_unit():
    names = ["crime", "checkin", "service_calls", "burglary", "homelessness", "status"]
    assert [*map(words.unit, names)] == ["crimes", "check-ins", "service calls", None, None, None]
