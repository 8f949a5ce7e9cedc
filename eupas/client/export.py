"""The table of `eupas export`, from the answers of a service."""

from typing import TYPE_CHECKING, Any

from eupas.client.extras import optional
from eupas.client.frames import to_frame, with_geometry
from eupas.model.threads import taking_turns
from eupas.training import export_columns as names

if TYPE_CHECKING:
    from eupas.client.methods import QuestionMethods


def exported(source: "QuestionMethods", k: int | None, contiguous: bool, geometry: bool) -> Any:
    pd, card = optional("pandas", "Data frames"), source.model()
    clusters = to_frame(source.land_use(k, contiguous=contiguous))
    regions, of_targets = to_frame(source.regions()), []

    def add(target: str, answer: Any, columns: dict[str, str]) -> None:
        with taking_turns():
            chosen = to_frame(answer)[list(columns.values())]
            of_targets.append(chosen.set_axis([f"{target}_{end}" for end in columns], axis=1))

    for target in card.targets:
        mark = [names.TRANSFERRED] if target in card.transferred else []
        add(target, source.predict(target), {n: n for n in (*names.ESTIMATES, "observed", *mark)})
        if history := card.histories.get(target):
            add(target, source.forecast(target), names.FORECAST)
            if history.periods > 1:
                add(target, source.trends(target), names.TRENDS)
    embeddings = source.embeddings()
    shapes = source.shapes(exact=True) if geometry and card.has_polygons else None
    with taking_turns():
        named = [regions[["name"]]] if regions["name"].notna().any() else []
        if card.synthetic:
            clusters = clusters.assign(synthetic=True)[["synthetic", "cluster"]]
        parts = [*named, clusters, *of_targets, to_frame(embeddings)]
        frame = pd.concat([part.reindex(regions.index) for part in parts], axis=1)
        return with_geometry(frame, to_frame(shapes).geometry) if shapes else frame
