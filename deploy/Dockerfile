# From the repository's root: docker build -f deploy/Dockerfile -t sketchless .
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libheif-examples \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 sketchless \
    && install -d -o sketchless -m 700 /data
COPY --from=build /source/target/release/sketchless /usr/local/bin/
# The link holds a key, which does not belong in a container's log.
ENV SKETCHLESS_HOST=0.0.0.0 SKETCHLESS_DATA=/data SKETCHLESS_NO_LINK=true
USER sketchless
VOLUME /data
EXPOSE 7470
ENTRYPOINT ["sketchless"]
CMD ["serve"]
