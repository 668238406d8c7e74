# Linted, and never built: see docs/install.md. In an unpacked release:
#   docker build --tag weft --file deploy/Dockerfile .
FROM debian:12-slim

RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /var/lib/weft --create-home weft
COPY . /opt/weft
ENV PATH=/opt/weft/bin:$PATH

USER 10001
WORKDIR /var/lib/weft
VOLUME /var/lib/weft
EXPOSE 8123 9000 9004
ENTRYPOINT ["weft"]
