"""The service's settings. Each is also an `EUPAS_*` environment variable."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from eupas.model.errors import EupasError
from eupas.model.settings import Device

MAX_WAIT_SECONDS = 10
MAX_BODY_BYTES = 4 * 2**20
ORIGIN = re.compile(r"https?://[A-Za-z0-9.-]+(:[0-9]+)?(?=[/?]|\Z)")
"""The start of a URL, in the forms that a Content-Security-Policy can name."""

Seconds = Annotated[float, Field(gt=0, le=30 * 86_400)]


class ServiceSettings(BaseSettings):
    """docs/deployment.md describes each of these."""

    model_config = SettingsConfigDict(env_prefix="EUPAS_", env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65_535)
    api_key_file: Path | None = None
    api_key: SecretStr | None = None
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    redis_url: SecretStr | None = None
    worker: bool = True
    device: Device = "auto"
    wait_seconds: float = Field(4, ge=0, le=MAX_WAIT_SECONDS)
    queue_limit: int = Field(32, ge=1)
    job_seconds: Seconds = 1_800
    expiry_seconds: Seconds = 3_600
    orphan_seconds: Seconds = 120
    drain_seconds: Seconds = 5
    reload_seconds: Seconds = 1
    cache_mb: float = Field(128, gt=0, le=1e6)
    log_level: Literal["info", "warning", "error"] = "info"
    base_map: Annotated[tuple[str, ...], NoDecode] = ()
    base_map_credit: str = ""

    @classmethod
    def load(cls, **options: object) -> Self:
        """The options that are not None, over the environment, over the defaults."""
        try:
            return cls(**{k: v for k, v in options.items() if v is not None})  # type: ignore[arg-type]
        except ValidationError as error:
            # Pydantic's own message quotes the value, which may be a secret.
            faults = (
                f"Setting {e['loc'][0]} (EUPAS_{str(e['loc'][0]).upper()}): {e['msg']}."
                for e in error.errors()
            )
            raise EupasError(" ".join(faults).replace("Value error, ", "")) from None

    @field_validator("port", mode="before")
    @classmethod
    def _not_a_service_link(cls, port: object) -> object:
        """Kubernetes sets EUPAS_PORT=tcp://... in every pod beside a Service named eupas."""
        return cls.model_fields["port"].default if str(port).startswith("tcp://") else port

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split_hosts(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("base_map", mode="before")
    @classmethod
    def _split_urls(cls, urls: str | tuple[str, ...]) -> tuple[str, ...]:
        urls = tuple(urls.split()) if isinstance(urls, str) else urls
        if not all(map(ORIGIN.match, urls)):
            raise ValueError(
                "write a style's URL, or one with {z}/{x}/{y}, as http(s)://host[:port]/..., with "
                "no password or {s} in it. Add any other hosts that a style uses after a space"
            )
        return urls

    @field_validator("api_key")
    @classmethod
    def _read_key(cls, key: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if key is None and (path := info.data["api_key_file"]):
            key = SecretStr(path.read_text(encoding="utf-8-sig").strip())
        if key is not None and not (key and all("!" <= c <= "~" for c in key.get_secret_value())):
            raise ValueError("use one or more visible ASCII characters, with no spaces")
        return key

    @field_validator("redis_url")
    @classmethod
    def _is_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            from redis import ConnectionPool

            try:
                # This checks the URL's options too, and connects to nothing.
                ConnectionPool.from_url(url.get_secret_value()).make_connection()
            except (TypeError, ValueError):
                raise ValueError(
                    "write it as redis://[:password@]host[:port][/db], percent-encoding any "
                    "punctuation in the password"
                ) from None
        return url

    @property
    def cache_bytes(self) -> int:
        return round(self.cache_mb * 2**20)

    @property
    def secrets(self) -> list[str]:
        """The text that must reach no log."""
        key = self.api_key.get_secret_value() if self.api_key else ""
        password = urlsplit(self.redis_url.get_secret_value()).password if self.redis_url else ""
        return [secret for secret in (key, password, unquote(password or "")) if secret]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
