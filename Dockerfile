# The target on the JVM, built from a clone:  docker build -t nvmeof-target .

# Maven on JDK 25.
ARG BUILD_IMAGE=docker.io/library/maven:3.9-eclipse-temurin-25
# Java 25 on Debian or Ubuntu.
ARG RUNTIME_IMAGE=docker.io/library/eclipse-temurin:25-jre-noble

FROM ${BUILD_IMAGE} AS build
COPY . /source
WORKDIR /source
RUN mvn --batch-mode --no-transfer-progress -Dquick -Dmaven.test.skip package \
    && mkdir /package \
    && tar -xzf target/nvmeof-target-*.tar.gz -C /package --strip-components=1 --no-same-owner

FROM ${RUNTIME_IMAGE}
COPY deploy/image/install /tmp/install
RUN sh /tmp/install && rm /tmp/install
COPY deploy/image/bin /usr/local/bin
COPY --from=build /package /opt/nvmeof-target
# In this stage, because the cache of the start suits only the JVM that records it.
ENV NVMEOF_CACHE_DIR=/opt/nvmeof-target/cache
RUN /opt/nvmeof-target/bin/nvmeof-target --record-cache

LABEL org.opencontainers.image.title=nvmeof-target org.opencontainers.image.licenses=Apache-2.0
ENV LANG=C.UTF-8 PATH=$PATH:/opt/nvmeof-target/bin
USER 10001:10001
EXPOSE 8080 9000
ENTRYPOINT ["/opt/nvmeof-target/bin/nvmeof-target"]
