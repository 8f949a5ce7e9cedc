"""A trained model that answers in this process, and `eupas.load`."""

import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from eupas.app.schemas import JobStatus
from eupas.client.extras import optional
from eupas.client.frames import by_region
from eupas.client.ids import marked
from eupas.client.methods import OnJob, QuestionMethods, checked
from eupas.library.arguments import PathLike, as_path, check_device
from eupas.library.city import City
from eupas.library.computing import with_gradients
from eupas.library.imports import importing
from eupas.library.progress import Advance, Progress, check_progress, showing
from eupas.model.errors import EupasError
from eupas.model.questions.question import A, Question, R, answer, read_as_json
from eupas.model.schemas.forecasts import ForecastRequest
from eupas.model.schemas.land_use import LandUseRequest
from eupas.model.schemas.summary import Summarised, Summary, summary_of
from eupas.model.settings import Device
from eupas.model.storage import store
from eupas.model.storage.checkpoint import Checkpoint, load_checkpoint, save_checkpoint
from eupas.model.threads import taking_turns

if TYPE_CHECKING:
    import geopandas

    from eupas.model.predictor import Predictor

_KEPT_BYTES = 2**26
_QUICK_SECONDS = 0.5


class Model(QuestionMethods, Summarised):
    """From `eupas.train` or `eupas.load`. It has the methods and answers of `eupas.Client`.

    Several threads may use it at once. Scenarios, explanations and attacks load torch, and run on
    `device`. Set `progress` to False to hide their bars.
    """

    def __init__(
        self, checkpoint: Checkpoint, *, device: Device = "auto", progress: Progress = True
    ) -> None:
        check_device(device)
        check_progress(progress)
        self.checkpoint, self.progress, self._device = checkpoint, progress, device
        self._restored: Predictor | None = None
        self._kept = LRUCache[tuple[str, bytes, str | None], bytes](
            _KEPT_BYTES, lambda found: len(found) + 1_000
        )
        self._restoring, self._keeping = threading.Lock(), threading.Lock()

    @property
    def city(self) -> City:
        return City(self.checkpoint.city.recorded())

    def ask(self, question: Question[R, A], request: R, on_job: OnJob | None = None) -> A:
        return self._ask(question, request, on_job, None)

    def to_frame(
        self, k: int | None = None, *, contiguous: bool = False, geometry: bool = True
    ) -> "geopandas.GeoDataFrame":
        """What `eupas export` writes: predictions, forecasts, trends, cluster and embedding.

        The index is the regions' id. `k` and `contiguous` are those of `land_use`. Without
        `geometry`, or in a city with no polygons, it is a plain DataFrame.
        """
        city, clusters = self.checkpoint.city, checked(LandUseRequest, k=k, contiguous=contiguous)
        with importing():
            optional("pandas", "Data frames")
            from eupas.training.export import export_table
        with self._showing("clusters") as advance:
            table = export_table(self.checkpoint, clusters.k, clusters.contiguous, advance)
        with taking_turns():
            frame = table.drop_columns("region_id").to_pandas(date_as_object=False)
            # Counts are stored unsigned, and the difference of two would wrap around.
            unsigned = [name for name, kind in frame.dtypes.items() if kind.kind == "u"]
            frame = frame.astype(dict.fromkeys(unsigned, float))
        return by_region(frame, city, geometry)

    def save(self, folder: PathLike) -> None:
        """Write the checkpoint that `eupas.load`, `eupas serve` and the other commands take."""
        save_checkpoint(self.checkpoint, as_path("folder", folder))

    def export(self, path: PathLike, k: int | None = None, *, contiguous: bool = False) -> None:
        """Write the table of `to_frame` as .csv, .parquet, .geojson or .gpkg."""
        with importing():
            from eupas.training.export import export
        clusters = checked(LandUseRequest, k=k, contiguous=contiguous)
        with self._showing("clusters") as advance:
            export(self.checkpoint, as_path("path", path), clusters.k, clusters.contiguous, advance)

    def export_forecasts(
        self, path: PathLike, targets: str | Iterable[str] | None = None, horizon: int = 1
    ) -> int:
        """Write a row for each target, region and period, and return their number."""
        requests = forecast_requests(self, targets, horizon)
        with importing():
            from eupas.training.forecast_table import forecast_table
            from eupas.training.writers import writer_for
        write = writer_for(as_path("path", path), self.checkpoint.city)
        table, regions = forecast_table(self.checkpoint, requests)
        write(table, regions)
        return len(table)

    _repr_pretty_ = Summarised._repr_pretty_  # Or IPython would prefer this class's `__repr__`.

    def __repr__(self) -> str:
        city, digest = self.checkpoint.city, self.checkpoint.digest
        return f"<eupas.Model of {city.name!r}: {len(city):,} regions, checkpoint {digest}>"

    def __reduce__(self) -> tuple[Any, ...]:
        shown = self.progress is True
        return partial(Model, device=self._device, progress=shown), (self.checkpoint,)

    def _ask_across(self, question: Question[R, A], in_city: object, **fields: object) -> A:
        if not isinstance(in_city, Model):
            return super()._ask_across(question, in_city, **fields)
        request = self._request(question, fields | {"in_city": in_city.checkpoint.city.name})
        return self._ask(question, request, None, in_city.checkpoint)

    def _ask(
        self, question: Question[R, A], request: R, on_job: OnJob | None, other: Checkpoint | None
    ) -> A:
        """As the service does, it keeps answers as JSON, so each caller gets a copy to change."""
        asked = sha256(request.model_dump_json().encode()).digest()
        key = question.name, asked, other.digest if other else None
        with self._keeping:
            found = self._kept.get(key)
        if found is None:
            if question.is_job(request):
                found = self._compute(question, request, on_job).model_dump_json().encode()
            else:
                found = read_as_json(question, request, self.checkpoint, other)
            with self._keeping, suppress(ValueError):  # It may be too large to keep.
                self._kept[key] = found
        return marked(question.answer.model_validate_json(found), self.checkpoint.city.id_type)

    def _compute(self, question: Question[R, A], request: R, on_job: OnJob | None) -> A:
        # First, so that a mistake is reported without the wait for torch.
        request.check(self.checkpoint.city)
        with importing():
            question.preload()
        with self._showing(question.job.kind if question.job else "") as advance:
            report = advance if on_job is None else partial(self._report, advance, on_job)
            if not question.needs_predictor(request):
                return answer(question, request, self.checkpoint, None, report)
            with with_gradients():
                return answer(question, request, self.checkpoint, self._predictor(), report)

    def _showing(self, work: str) -> AbstractContextManager[Advance]:
        return showing(self.progress, f"{self.checkpoint.city.name}: {work}", _QUICK_SECONDS)

    def _report(self, advance: Advance, on_job: OnJob, fraction: float) -> None:
        advance(fraction)
        digest, done = self.checkpoint.digest, min(fraction, 1)
        on_job(JobStatus(id="local", checkpoint=digest, status="running", progress=done))

    def _predictor(self) -> "Predictor":
        with self._restoring:
            if self._restored is None:
                with importing():
                    from eupas.model.devices import pick_device
                    from eupas.model.predictor import Predictor
                self._restored = Predictor.restore(self.checkpoint, pick_device(self._device))
            return self._restored


def load(folder: PathLike, *, device: Device = "auto", progress: Progress = True) -> Model:
    """Open a checkpoint from `Model.save` or `eupas train`. For a city, use `load_city`."""
    path = as_path("folder", folder)
    if store.holds(path, "city"):
        raise EupasError(
            f"{path} is a city, not a checkpoint. Train on it, or in Python open it with "
            "`eupas.load_city`."
        )
    if store.holds(path, "base"):
        raise EupasError(
            f"{path} is a base, not a checkpoint. Train a city from it, or in Python open it with "
            "`eupas.load_base`."
        )
    return Model(load_checkpoint(path), device=device, progress=progress)


def forecast_requests(
    model: Model, targets: str | Iterable[str] | None, horizon: int
) -> list[ForecastRequest]:
    """By default, for each target with a history."""
    city = model.checkpoint.city
    given = [targets] if isinstance(targets, str) else [] if targets is None else list(targets)
    # Where no target has a history, the first one's refusal says how to add it.
    if not (names := dict.fromkeys(given or city.histories or city.targets)):
        raise EupasError("This city has no target. Add one with `time` to city.toml.")
    requests = [ForecastRequest(target=name, horizon=horizon) for name in names]
    for request in requests:
        request.check(city)
    return requests


@summary_of.register
def _model(model: Model) -> Summary | None:
    return summary_of(model.model())
