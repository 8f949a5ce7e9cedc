"""Faults that belong to HTTP and the service, and not to the model."""

from collections.abc import Iterable
from itertools import islice

from eupas.model.errors import EupasError


class ServiceError(EupasError):
    """A fault with its own HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class UnavailableError(ServiceError):
    def __init__(self, detail: str) -> None:
        super().__init__(503, detail)


class InvalidError(ServiceError):
    """Bad parameters, each as its field and what is wrong with it."""

    LISTED = 20

    def __init__(self, faults: Iterable[tuple[str, str]]) -> None:
        listed = islice(faults, self.LISTED)
        self.faults = [(field[:200], message.removesuffix(".")) for field, message in listed]
        sentences = (f"{field}: {message}.".replace("?.", "?") for field, message in self.faults)
        super().__init__(422, " ".join(sentences))
