"""The map page. It holds no data, so it loads without the API key and asks for it."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from ..settings import ORIGIN
from .context import CurrentService

_FOLDER = Path(__file__).parent.parent / "page"
# Found without importing the package, of which only these two files are used.
_MAPLIBRE = Path(str(distribution("maplibre").locate_file("maplibre/srcjs")))
# Stated here because Windows can register .js as text/plain, which browsers refuse as a module.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ASSETS = {p.relative_to(_FOLDER).as_posix(): p for p in _FOLDER.rglob("*") if p.suffix in _TYPES}
_ASSETS |= {f"lib/{name}": _MAPLIBRE / name for name in ("maplibre-gl.js", "maplibre-gl.css")}
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
# MapLibre starts its worker from a blob, and tests for WebP with a data: image.
_POLICY = (
    "default-src 'none'; script-src 'self'; worker-src blob:; style-src 'self'; "
    "img-src 'self' data:; connect-src {sources}; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types default"
)

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page(service: CurrentService) -> FileResponse:
    origins = [found[0] for found in map(ORIGIN.match, service.settings.base_map) if found]
    policy = {"Content-Security-Policy": _POLICY.format(sources=" ".join(["'self'", *origins]))}
    return FileResponse(_FOLDER / "index.html", headers=_HEADERS | policy)


@router.get("/base-map")
async def base_map(service: CurrentService) -> dict[str, str | None]:
    """Unlike the page's files it needs the API key, since a tile service's URL may hold its own."""
    settings = service.settings
    return {"url": next(iter(settings.base_map), None), "credit": settings.base_map_credit}


@router.get("/page/{name:path}")
async def asset(name: str) -> FileResponse:
    if name not in _ASSETS:
        raise HTTPException(404, "The map page has no such file")
    path = _ASSETS[name]
    return FileResponse(path, headers=_HEADERS, media_type=_TYPES[path.suffix])
