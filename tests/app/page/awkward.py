"""A city whose every name would do harm if it were taken for markup, a formula or a number."""

from dataclasses import replace

SCRIPT = "<script>window.hacked = 1</script>"
IMAGE = '<img src="x" onerror="window.hacked = 1">'
LONG = "The Greater Northern Heights and Riverside Neighbourhood Association"
IDS = ("007", "=1+1", SCRIPT, "a/b c?d#e&f=%41", "-5", "__proto__")
IDS += ("a/embedding", "a/history", "50%", "a?b#c", "a")
NAMES = (SCRIPT, "=1+1", IMAGE, 'Zoë, "the"\nsecond', "@SUM(A1)", "\t+cmd")
NAMES += ("O\N{RIGHT SINGLE QUOTATION MARK}Hare", "Île-St. Łouis", "Ost Straße", "Rear", LONG)


def awkward(city):
    pois = city.tables["pois"]
    return replace(
        city,
        name="<i>odd</i> & co",
        ids=IDS + city.ids[len(IDS) :],
        names=NAMES + city.names[len(NAMES) :],
        tables={**city.tables, "pois": replace(pois, categories=(IMAGE, *pois.categories[1:]))},
        credit=IMAGE,
    )
