"""The FastAPI application."""

from fastapi import Depends, FastAPI
from fastapi.middleware import Middleware
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from eupas.model.questions.registry import QUESTIONS

from . import problems
from .metrics import Metrics
from .middleware.framework import Framework
from .middleware.guard import Guard
from .middleware.observe import Observe
from .middleware.response_cache import ResponseCache
from .routes import cities, jobs, operations, page
from .routes.documentation import document
from .routes.questions import QuestionRoutes
from .service import Service
from .version import VERSION

DESCRIPTION = """\
Region embeddings, predictions and robustness reports for a city.

A computation answers 200 if it ends within a short wait, and otherwise 202 with a `Location` to
poll. `X-Checkpoint` names the checkpoint that answered. Errors are RFC 9457 problem documents.
"""


def create_app(service: Service) -> FastAPI:
    """The application speaks HTTP only: run it without lifespan events or WebSockets."""
    settings, metrics = service.settings, Metrics(service)

    def steps(app: ASGIApp) -> ASGIApp:
        routes = QuestionRoutes(Framework(app), service, QUESTIONS.values())
        cache = ResponseCache(routes, service.catalog, settings.cache_bytes)
        return Observe(Guard(cache, settings), metrics)

    app = FastAPIOffline(
        title="EUPAS",
        version=VERSION,
        description=DESCRIPTION,
        redoc_url=None,
        static_url="/docs/assets",
        # Swagger UI would otherwise send the schema's address to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        responses=problems.DOCUMENTED,
        middleware=[Middleware(steps)],
    )
    app.state.service, app.state.metrics = service, metrics
    problems.install(app)
    # Guard checks the key. This only gives /docs its Authorize button.
    keyed = [Depends(HTTPBearer(auto_error=False))] if settings.api_key else []
    for question in QUESTIONS.values():
        document(app, question, keyed)
    for routes in (cities, jobs, operations):
        app.include_router(routes.router, dependencies=keyed)
    app.include_router(page.router)
    return app
