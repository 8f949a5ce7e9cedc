"""Faults of the service, as opposed to those of a request."""

from eupas.model.errors import EupasError


class ServiceError(EupasError):
    """A fault with its own HTTP status."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


class UnavailableError(ServiceError):
    def __init__(self, detail: str) -> None:
        super().__init__(503, detail)
