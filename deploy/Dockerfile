# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/parley \
    && /opt/parley/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/parley /opt/parley
RUN useradd --create-home --uid 10001 parley && install -d -o parley -m 700 /data
ENV PATH=/opt/parley/bin:$PATH PARLEY_DATA_DIR=/data PYTHONUNBUFFERED=1
USER parley
WORKDIR /home/parley
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["parley"]
CMD ["serve", "--host", "0.0.0.0"]
