# An image of one context: docker build --build-arg CONTEXT=billing --tag billing .
FROM rust:1.100-slim-trixie AS build
ARG CONTEXT=bank
WORKDIR /source
COPY . .
RUN cargo build --release --locked --package "$CONTEXT" && mv "target/release/$CONTEXT" /context

FROM debian:trixie-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists \
    && install --directory --owner 10001 /data
COPY --from=build /context /usr/local/bin/context
USER 10001
WORKDIR /data
VOLUME /data
ENV BAILIWICK_LISTEN=0.0.0.0:7700 BAILIWICK_URL=http://127.0.0.1:7700 BAILIWICK_LOG_FORMAT=json
EXPOSE 7700
ENTRYPOINT ["context"]
CMD ["serve"]
