# From the root of the checkout: docker build --file deploy/Dockerfile --tag clipwright .

# The two must be of one Debian release, or the program may need a newer C library than it finds.
ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends cmake libclang-dev python3 \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN cargo build --config deploy/portable.toml --locked --release -p clipwright --features cluster \
 && python3 scripts/notices.py --features cluster THIRD-PARTY-NOTICES.txt

FROM ${RUNTIME_IMAGE} AS runtime
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl ffmpeg tini \
      fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
 && rm -rf /var/lib/apt/lists/*
# Every user of the service can read /footage, so it is empty until something is mounted there.
RUN groupadd --gid 10001 clipwright \
 && useradd --uid 10001 --gid 10001 --home-dir /cache --no-create-home --no-log-init clipwright \
 && install --directory --owner 10001 --group 10001 --mode 700 /data /cache \
 && mkdir /footage
COPY --from=build /source/target/portable/release/clipwright /usr/local/bin/
COPY --from=build /source/LICENSE-APACHE /source/LICENSE-MIT /source/THIRD-PARTY-NOTICES.txt /usr/share/doc/clipwright/

ENV CLIPWRIGHT_FOLDER=/footage \
    CLIPWRIGHT_HOME=/data \
    CLIPWRIGHT_LISTEN=0.0.0.0:8080 \
    LANG=C.UTF-8 \
    XDG_CACHE_HOME=/cache
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /footage
VOLUME ["/data", "/cache"]
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "http://127.0.0.1:8080/api/v1/health"]
# The program drains on SIGTERM by itself. The init reaps what a tool's processes leave behind.
ENTRYPOINT ["tini", "--", "clipwright"]
CMD ["serve"]
