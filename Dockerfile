# Two images: `--target gateway` (the default) is the slim gateway alone, and `--target hub` adds
# MemPalace and its default embedding model.

FROM python:3.11.13-slim-bookworm AS base
ENV PATH=/opt/venv/bin:$PATH

FROM base AS build
ENV UV_COMPILE_BYTECODE=1
RUN python -m venv /opt/uv && /opt/uv/bin/pip install --quiet uv==0.13.15
WORKDIR /src
COPY pyproject.toml constraints.txt README.md /src/
COPY app /src/app
RUN python -m venv --without-pip /opt/venv \
    && /opt/uv/bin/uv pip install --quiet --python /opt/venv --constraint constraints.txt .

FROM build AS build-hub
# MemPalace's own extras, with commas between them, such as extract,pgvector.
ARG MEMPALACE_EXTRAS=
RUN /opt/uv/bin/uv pip install --quiet --python /opt/venv --constraint constraints.txt \
    '.[hub]' "mempalace[$MEMPALACE_EXTRAS]"
RUN python -c "import app.demo.model as m, pathlib; m.fetch_model(pathlib.Path('/opt/model'))" \
    && chmod -R a+rX /opt/model

FROM base AS hub
COPY --from=build-hub /opt/venv /opt/venv
COPY --from=build-hub /opt/model /opt/model
# HOME is in the volume, so that MemPalace's writer lock and any model that it downloads are kept.
RUN install -d -o 10001 /data /data/palace /data/.cache \
    && ln -s /opt/model/.cache/chroma /data/.cache/chroma
ENV HOME=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8765
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8765); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["mempalace-gateway"]
CMD ["hub", "--palace", "/data/palace", "--host", "0.0.0.0", "--port", "8765"]

FROM base AS gateway
COPY --from=build /opt/venv /opt/venv
USER 10001:10001
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["mempalace-gateway"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
