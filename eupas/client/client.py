"""A client for every route of the service. Its answers are the service's own pydantic models."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

import httpx

from eupas.app.schemas import Health, JobStatus, Readiness
from eupas.app.settings import is_loopback
from eupas.client.export import exported
from eupas.client.http import Connection, path_segment
from eupas.client.methods import OnJob, QuestionMethods
from eupas.model.analysis.paging import P
from eupas.model.questions.question import A, Question, R
from eupas.model.schemas.cities import Cities, CitySummary

if TYPE_CHECKING:
    import geopandas


class Client(QuestionMethods):
    """Methods wait for their job if there is one, and raise `ApiError` on a refusal.

    `api_key` defaults to EUPAS_API_KEY, and `city` to the first that is served. `timeout` is the
    seconds allowed for one HTTP request, and `job_timeout` for a whole job.

    The environment's proxy is used only where it cannot read a key, and never for this machine.
    `proxy` names one to use regardless.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        city: str | None = None,
        timeout: float = 60,
        job_timeout: float | None = None,
        proxy: str | None = None,
    ) -> None:
        # Stripped, since httpx would quote a key that ends in a newline in its error.
        key = (api_key or os.environ.get("EUPAS_API_KEY", "")).strip()
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            params=None if city is None else {"city": city},
            timeout=timeout,
            # Given a transport, httpx ignores the environment's proxies.
            transport=httpx.HTTPTransport(proxy=proxy) if proxy or _is_direct(url, key) else None,
        )
        self._service = Connection(self.http, job_timeout)

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def ask(self, question: Question[R, A], request: R, on_job: OnJob | None = None) -> A:
        return self._service.ask(question, request, on_job)

    def to_frame(
        self, k: int | None = None, *, contiguous: bool = False, geometry: bool = True
    ) -> "geopandas.GeoDataFrame":
        """As `Model.to_frame`, from several requests."""
        return exported(self, k, contiguous, geometry)

    def cities(self) -> list[CitySummary]:
        return self._service.get(Cities, "cities").cities

    def job(self, job_id: str) -> JobStatus:
        return self._service.get(JobStatus, f"jobs/{path_segment(job_id)}")

    def cancel(self, job_id: str) -> JobStatus:
        """Cancel a job, for everyone who sent the same request."""
        response = self._service.send("DELETE", f"jobs/{path_segment(job_id)}")
        return JobStatus.model_validate_json(response.content)

    def health(self) -> Health:
        return self._service.get(Health, "healthz")

    def readiness(self) -> Readiness:
        return self._service.get(Readiness, "readyz")

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self._service.send("GET", "metrics").text

    def _request(self, question: Question[R, A], fields: Mapping[str, Any]) -> R:
        """Left for the service to check, so that a bad argument is an `ApiError`."""
        return cast(R, question.request.model_construct(**fields))

    def _pages(self, question: Question[R, P], **fields: object) -> Iterator[P]:
        return self._service.pages(question.answer, question.path, **fields)


def _is_direct(url: str, key: str) -> bool:
    """A proxy reads all of plain HTTP, and nothing of HTTPS."""
    address = httpx.URL(url)
    exposed = address.scheme != "https" and bool(key or address.userinfo)
    return exposed or is_loopback(address.host)
