# Any Debian image with Python 3.11 or later and its venv module.
ARG BASE=python:3.11-slim

# `--build-context wheels=FOLDER` replaces this, and pip then uses that folder and no index.
FROM scratch AS wheels
COPY constraints.txt /

FROM $BASE AS build
# cpu, cuda, or one of PyTorch's other CUDA builds, such as cu126
ARG TORCH=cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/eupas/bin:$PATH
RUN python -m venv /opt/eupas
WORKDIR /src
# Torch is most of the image, so it gets a layer that outlives changes to the source.
COPY constraints.txt ./
RUN --mount=type=bind,from=wheels,target=/wheels \
    if ls /wheels/*.whl >/dev/null 2>&1; then \
      pip config --site set global.no-index true && pip config --site set global.find-links /wheels; \
    fi; \
    case "$TORCH" in \
      cpu) pip install -c constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu ;; \
      cuda) pip install -c constraints.txt torch ;; \
      cu[0-9]*) pip install -c constraints.txt torch --index-url "https://download.pytorch.org/whl/$TORCH" ;; \
      *) echo "TORCH must be cpu, cuda or a name such as cu126" >&2; exit 1 ;; \
    esac
COPY . .
RUN --mount=type=bind,from=wheels,target=/wheels \
    pip install -c constraints.txt . && rm -f /opt/eupas/pip.conf

FROM $BASE
RUN useradd --uid 10001 --create-home eupas && install -d -o eupas /data
COPY --from=build /opt/eupas /opt/eupas
ENV PATH=/opt/eupas/bin:$PATH PYTHONUNBUFFERED=1 EUPAS_HOST=0.0.0.0 EUPAS_PORT=8000
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, httpx; httpx.get(f'http://127.0.0.1:{os.environ[\"EUPAS_PORT\"]}/readyz', trust_env=False).raise_for_status()"]
CMD ["eupas", "serve", "/data/checkpoint"]
