"""The table of `eupas export`, from the answers of a service."""

from typing import TYPE_CHECKING, Any

from eupas.client.extras import optional
from eupas.client.frames import to_frame, with_geometry
from eupas.training import export_columns as names

if TYPE_CHECKING:
    from eupas.client.methods import QuestionMethods


def exported(source: "QuestionMethods", k: int | None, contiguous: bool, geometry: bool) -> Any:
    pd, card = optional("pandas", "Data frames"), source.model()
    clusters = to_frame(source.land_use(k, contiguous=contiguous))
    regions = to_frame(source.regions())
    parts = [regions[["name"]]] if regions["name"].notna().any() else []
    parts += [
        clusters.assign(synthetic=True)[["synthetic", "cluster"]] if card.synthetic else clusters
    ]

    def add(target: str, answer: Any, columns: dict[str, str]) -> None:
        chosen = to_frame(answer)[list(columns.values())]
        parts.append(chosen.set_axis([f"{target}_{end}" for end in columns], axis=1))

    for target in card.targets:
        add(target, source.predict(target), {n: n for n in (*names.ESTIMATES, "observed")})
        if history := card.histories.get(target):
            add(target, source.forecast(target), names.FORECAST)
            if history.periods > 1:
                add(target, source.trends(target), names.TRENDS)
    parts.append(to_frame(source.embeddings()))
    frame = pd.concat([part.reindex(regions.index) for part in parts], axis=1)
    if geometry and card.has_polygons:
        return with_geometry(frame, to_frame(source.shapes(exact=True)).geometry)
    return frame
