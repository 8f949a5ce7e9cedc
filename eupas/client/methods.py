"""A client for every route of the service. Its answers are the service's own pydantic models."""

import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Self
from urllib.parse import quote

import httpx

from eupas.app.schemas import Health, JobStatus, Readiness
from eupas.client.http import Connection, OnJob
from eupas.model.schemas.cities import Cities, CitySummary, ModelCard
from eupas.model.schemas.explanation import Explanation
from eupas.model.schemas.land_use import LandUse
from eupas.model.schemas.prediction import Edit, PredictBody, Predictions
from eupas.model.schemas.regions import (
    Embedding,
    EmbeddingPage,
    FeatureCollection,
    Region,
    RegionDetail,
    RegionPage,
)
from eupas.model.schemas.report import PushReport, Report
from eupas.model.schemas.robustness import PgdRequest, PushRequest, ReportRequest
from eupas.model.schemas.similarity import SimilarRegions

Id = str | int


class Client:
    """Methods wait for their job if there is one, and raise `ApiError` on a refusal.

    `api_key` defaults to EUPAS_API_KEY, and `city` to the first that is served. `timeout` is the
    seconds allowed for one HTTP request, and `job_timeout` for a whole job.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        city: str | None = None,
        timeout: float = 60,
        job_timeout: float | None = None,
    ) -> None:
        # Stripped, since httpx would quote a key that ends in a newline in its error.
        key = (api_key or os.environ.get("EUPAS_API_KEY", "")).strip()
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            params=None if city is None else {"city": city},
            timeout=timeout,
        )
        self._service = Connection(self.http, job_timeout)

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def cities(self) -> list[CitySummary]:
        return self._service.get(Cities, "cities").cities

    def model(self) -> ModelCard:
        """The model's data, settings, accuracy beside its baselines, and limits."""
        return self._service.get(ModelCard, "model")

    def regions(self, search: str | None = None) -> list[Region]:
        """Every region, or those with `search` in their id or name."""
        pages = self._service.pages(RegionPage, "regions", q=search)
        return [region for page in pages for region in page.regions]

    def region(self, region_id: Id) -> RegionDetail:
        return self._service.get(RegionDetail, f"regions/{_quote(region_id)}")

    def locate(self, *, lon: float, lat: float) -> RegionDetail:
        return self._service.get(RegionDetail, "locate", lon=lon, lat=lat)

    def shapes(self, *, exact: bool = False) -> FeatureCollection:
        """GeoJSON. Large outlines are simplified unless `exact`."""
        return self._service.get(FeatureCollection, "regions.geojson", exact=exact)

    def embedding(self, region_id: Id) -> Embedding:
        return self._service.get(Embedding, f"regions/{_quote(region_id)}/embedding")

    def embeddings(self) -> list[Embedding]:
        pages = self._service.pages(EmbeddingPage, "embeddings")
        return [embedding for page in pages for embedding in page.embeddings]

    def similar(self, region_id: Id, k: int = 10) -> SimilarRegions:
        return self._service.get(SimilarRegions, f"regions/{_quote(region_id)}/similar", k=k)

    def predict(
        self,
        target: str,
        region_ids: Id | Iterable[Id] | None = None,
        scenario: Iterable[Edit | Mapping[str, object]] | None = None,
    ) -> Predictions:
        """Predictions with 90% intervals, for all regions unless some are named."""
        if isinstance(region_ids, Id | Real):
            region_ids = [region_ids]
        body = PredictBody.model_validate({"region_ids": region_ids, "scenario": scenario})
        return self._service.compute(Predictions, f"predict/{_quote(target)}", body)

    def outliers(self, target: str) -> Predictions:
        """The regions whose recorded value falls outside its interval, furthest first."""
        return self._service.get(Predictions, f"outliers/{_quote(target)}")

    def explain(self, target: str, region_id: Id) -> Explanation:
        """What raises and lowers a region's prediction."""
        path = f"regions/{_quote(region_id)}/explanation"
        return self._service.compute(Explanation, path, target=target)

    def land_use(self, k: int | None = None, *, contiguous: bool = False) -> LandUse:
        return self._service.compute(LandUse, "clusters/land-use", k=k, contiguous=contiguous)

    def robustness(
        self, request: ReportRequest | None = None, *, on_job: OnJob | None = None
    ) -> Report:
        """A report on FGSM, PGD (the default) or noise. `on_job` hears the job's progress."""
        request = request or PgdRequest()
        return self._service.compute(Report, f"robustness/{request.method}", request, on_job)

    def push(self, request: PushRequest, *, on_job: OnJob | None = None) -> PushReport:
        """How far a region's predictions can be pushed by tampering with its own counts."""
        return self._service.compute(PushReport, "robustness/push", request, on_job)

    def job(self, job_id: str) -> JobStatus:
        return self._service.get(JobStatus, f"jobs/{_quote(job_id)}")

    def cancel(self, job_id: str) -> JobStatus:
        """Cancel a job, for everyone who sent the same request."""
        response = self._service.send("DELETE", f"jobs/{_quote(job_id)}")
        return JobStatus.model_validate_json(response.content)

    def health(self) -> Health:
        return self._service.get(Health, "healthz")

    def readiness(self) -> Readiness:
        return self._service.get(Readiness, "readyz")

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._service.send("GET", "metrics").text


def _quote(name: Id) -> str:
    # A bare "." or ".." would be read as a step in the path.
    return quote(str(name), safe="").replace(".", "%2E")
