# Untried: no image has been built from this file.
#   docker build -t ursusd .
#   docker run -p 5433:5433 -e URSUS_PASSWORD -v "$PWD/lake:/data" -v ursusd-state:/state ursusd
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN go build -trimpath -o /ursusd ./cmd/ursusd

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates tzdata && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 ursusd && install -d -o ursusd /data /state
COPY --from=build /ursusd /usr/bin/ursusd
USER ursusd
EXPOSE 5433
ENTRYPOINT ["ursusd", "--state", "/state", "--listen", "0.0.0.0:5433"]
CMD ["--data", "/data"]
