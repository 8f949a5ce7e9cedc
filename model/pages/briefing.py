"""The briefing: one page that a reader with no background can act on."""

from .. import words
from ..analysis.base_words import generated
from ..schemas.briefing import Briefing, BriefingRequest
from ..storage.checkpoint import Checkpoint
from . import choropleth
from .environment import environment
from .findings import LISTED, Outlook, findings
from .outlines import Outlines


def briefing(checkpoint: Checkpoint, request: BriefingRequest) -> Briefing:
    city = checkpoint.city
    request.check(city)
    found = [findings(checkpoint, target, request) for target in request.names(city)]
    subject = words.title(found[0].target) if len(found) == 1 else "What to expect"
    title = f"{subject} in {words.city_name(city.name)}"
    spans = {part.span if isinstance(part, Outlook) else None for part in found}
    if len(spans) == 1 and (span := spans.pop()):
        title += f", {words.dates(span.start, span.end)}"
    templates = environment(city)
    templates.tests["outlook"] = lambda part: isinstance(part, Outlook)
    templates.globals |= {
        "outlines": city.geography and Outlines.of(city.geography),
        "choropleth": choropleth,
        "LISTED": LISTED,
        "base_cautions": generated(checkpoint.base.cities) if checkpoint.base else [],
    }
    html = templates.get_template("briefing.html").render(
        title=title, found=found, checkpoint=checkpoint.digest
    )
    return Briefing(title=title, html=html)
