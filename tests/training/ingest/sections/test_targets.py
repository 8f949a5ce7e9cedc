"""`split`, `distinct`, `time` and `period`."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from eupas.model.storage.city import save_city
from eupas.training.ingest.readers import delimited
from eupas.training.ingest.report import Report
from eupas.training.ingest.sums.hashes import hash_ids, id_text
from tests.training.ingest.town import IDS, lines, notes, parts, refused

EVENTS = '[targets.y]\npath = "y.csv"\nplace = "area"\n'
SPLIT = EVENTS + 'split = "kind"\n'


def of_kinds(*kinds):
    return [(i, kind) for kind in kinds for i in IDS for _ in range(i)]


def dated(first="2021-01-01", last="2021-12-31", size=6000, seed=0):
    rng, days = np.random.default_rng(seed), pd.date_range(first, last)
    columns = {"area": rng.integers(1, 13, size), "kind": rng.choice(["a", "b"], size)}
    return pd.DataFrame({**columns, "day": rng.choice(days, size)})


def test_a_split_names_a_target_by_each_value(town):
    rows = [*of_kinds("Motor theft", "THEFT/FRAUD (other)", "चोरी", "2.0"), (1, "MOTOR THEFT ")]
    town.write("y.csv", lines("area,kind", [*rows, (1, "arson"), (2, "arson"), (3, "")]))
    city = town.city(SPLIT)
    assert list(city.targets) == ["2", "Motor theft", "THEFT FRAUD other", "चोरी"]
    assert city.targets["Motor theft"].tolist() == [2, *IDS[1:]] and city.kind("2").adds_up
    assert parts(city, "y") == (len(rows) + 2, 1, 0)
    assert "too rare or too uniform to fit: 'arson' (2)" in notes(city, "y")


def test_a_split_of_figures(town):
    rows = [(i, kind, i * k) for i in IDS for k, kind in enumerate("ab", 1)]
    town.write("y.csv", lines("area,kind,n", [*rows[:-1], (12, "b", "<5")]))
    for key in ("value", "count"):
        city = town.city(f'{SPLIT}{key} = "n"')
        assert city.targets["a"].tolist() == [*IDS]
        np.testing.assert_equal(city.targets["b"], [*range(2, 24, 2), np.nan])


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        (of_kinds("a/b", "a&b"), "", "'a&b' and 'a/b'.*both be the target 'a b'"),
        (of_kinds("trips"), "", "named 'trips'"),
        (of_kinds("z"), EVENTS.replace(".y]", ".z]"), "y: `split` makes a target named 'z'"),
        (of_kinds("***"), "", "no letter or digit"),
        ([(1, i) for i in range(201)], "", "more values than the limit of 200"),
        ([(1, "a"), (2, "b")], "", "No value of 'kind' is common enough"),
    ],
)
def test_a_split_that_cannot_be_made(town, rows, more, message):
    town.write("y.csv", lines("area,kind", rows))
    with refused(message):
        town.city(SPLIT + more)


@pytest.mark.parametrize("seed", range(3))
def test_each_id_counts_once_for_each_kind_at_its_first_row(town, monkeypatch, seed):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 10_000)
    events, rng = dated(seed=seed), np.random.default_rng(seed)
    events["no"] = [f"case {n}" if n % 10 else "" for n in rng.integers(3000, size=len(events))]
    digests = set()
    for order in range(2):
        town.write("y.csv", events.sample(frac=1, random_state=order).to_csv(index=False))
        year = "where.day = { from = 2021-01-01, to = 2021-12-31 }"
        city = town.city(f'{SPLIT}distinct = "no"\ntime = "day"\n{year}')
        digests.add(save_city(city, town.folder / "city"))
    events = events.sort_values(["day", "area"])
    firsts = events[~events.duplicated(["no", "kind"]) | (events["no"] == "")]
    for kind, own in firsts.groupby("kind"):
        expected = pd.crosstab(own["area"], own["day"].dt.month).to_numpy()
        assert np.array_equal(city.histories[kind].counts.toarray(), expected)
        assert np.array_equal(city.targets[kind], expected.sum(axis=1))
    assert len(digests) == 1 and parts(city, "y") == (len(firsts), 0, 0)
    assert "repeated" in "".join(Report.model_validate(city.report).lines())


def test_an_id_of_two_columns_has_its_count_once(town):
    rows = [(i, year, i, i) for i in IDS for year in (2020, 2021) for _ in range(3)]
    town.write("y.csv", lines("area,year,no,hurt", rows))
    city = town.city(f'{EVENTS}distinct = ["year", "no"]\ncount = "hurt"')
    assert city.targets["y"].tolist() == [2 * i for i in IDS]


def test_ids_are_one_however_a_file_types_them():
    spellings = [[123, None], [123.0, np.nan], [" 123 ", "N/A"], ["123.0", "UNKNOWN"]]
    [(one, blank)] = {tuple(hash_ids([id_text(pa.array(ids))])) for ids in spellings}
    assert one != blank == 0
    ids = pa.array([f"{'x' * (i % 40)}{i}" for i in range(50_000)])
    assert len(set(hash_ids([ids]))) == len(ids)
    assert np.array_equal(hash_ids([ids[7:]]), hash_ids([ids])[7:])
    assert len(set(hash_ids([pa.array(["1", "12", "2"]), pa.array(["23", "3", "1"])]))) == 3


@pytest.mark.parametrize(
    ("period", "code", "start", "periods"),
    [
        ("day", "D", date(2020, 12, 30), 369),
        ("week", "W", date(2021, 1, 4), 52),
        ("month", "M", date(2021, 1, 1), 12),
        ("quarter", "Q", date(2021, 1, 1), 4),
        ("year", "Y", date(2021, 1, 1), 1),
    ],
)
def test_a_history_has_whole_periods_and_the_total_every_row(town, period, code, start, periods):
    events = dated("2020-12-30", "2022-01-02")
    town.write("y.csv", events.to_csv(index=False) + "1,a,\n1,a,1955-05-05\n1,a,9999-12-31\n")
    city = town.city(f'{EVENTS}time = "day"', top=f'period = "{period}"')
    history = city.histories["y"]
    expected = pd.crosstab(events["area"], events["day"].dt.to_period(code))
    assert (history.period, history.start, len(history)) == (period, start, periods)
    span = pd.period_range(start, periods=periods, freq=code)
    assert np.array_equal(history.counts.toarray(), expected[span])
    assert city.targets["y"].sum() == len(events) + 3 and "2 events have no date" in notes(
        city, "y"
    )


def test_a_stated_range_is_complete(town):
    town.write("y.csv", dated(last="2021-06-10").to_csv(index=False))
    city = town.city(f'{EVENTS}time = "day"\nwhere.DAY = {{ from = 2021-01-02, to = 2021-09-29 }}')
    totals = city.histories["y"].counts.sum(axis=0)
    assert city.histories["y"].start == date(2021, 2, 1)
    assert (totals > 0).tolist() == [True] * 5 + [False] * 2
    assert "No event is dated 2021-07 to 2021-08" in notes(city, "y")


@pytest.mark.parametrize(
    "keys",
    [
        'time = { column = "day", format = "%d/%m/%Y" }\nwhere.day = { to = 2021-03-31 }',
        'time = "day"\nwhere.day = { to = 2021-03-31, format = "%d/%m/%Y" }',
    ],
)
def test_ambiguous_dates_take_a_format(town, keys):
    rows = [(i, f"01/0{month}/2021") for i in IDS for month in (1, 2, 3, 4) for _ in range(i)]
    town.write("y.csv", lines("area,day", rows))
    with refused("`format`|format ="):
        town.city(f'{EVENTS}time = "day"')
    assert town.city(EVENTS + keys).histories["y"].counts.sum(axis=0).tolist() == [78] * 3


@pytest.mark.parametrize(
    ("day", "keys", "period", "message"),
    [
        ("2021-0{}", "", "week", 'give only the month.*period = "month"'),
        ("2021-01-1{}", "", "month", "cover no whole month"),
        ("", "", "month", "No row that was placed has a date"),
        ("x", "where.day = { from = 1900-01-01, to = 2020-01-01 }", "day", "limit.*20,000"),
        ("2021-0{}", 'value = "area"', "month", "give it as `count`"),
        ("2021-0{}", 'distinct = "no"', "month", "a spreadsheet has rounded"),
        ("2021-0{}", "", "fortnight", "period.*'week'"),
    ],
)
def test_a_history_that_cannot_be_made(town, day, keys, period, message):
    rows = [(i, day.format(n), "2.02E+11") for i in IDS for n in (1, 2, 3)]
    town.write("y.csv", lines("area,day,no", rows))
    with refused(message):
        town.city(f'{EVENTS}time = "day"\n{keys}', top=f'period = "{period}"')


def test_the_file_is_read_once(town, monkeypatch):
    reads, make = [], delimited._sheet

    def logged(*arguments):
        sheet = make(*arguments)
        return replace(sheet, read=lambda columns: reads.append(columns) or sheet.read(columns))

    monkeypatch.setattr(delimited, "_sheet", logged)
    town.write("y.csv", dated().to_csv(index_label="no"))
    assert len(town.city(f'{SPLIT}distinct = "no"\ntime = "day"').histories) == 2
    assert len(reads) == 1
