# The CSI driver, built from the root of a clone:  docker build -f csi/Dockerfile -t nvmeof-csi .

# Maven on JDK 25.
ARG BUILD_IMAGE=docker.io/library/maven:3.9-eclipse-temurin-25
# Java 25 on Debian or Ubuntu.
ARG RUNTIME_IMAGE=docker.io/library/eclipse-temurin:25-jre-noble

FROM ${BUILD_IMAGE} AS build
COPY parent /source/parent
COPY csi /source/csi
RUN mvn --batch-mode --no-transfer-progress --file /source/csi/pom.xml -Dquick -Dmaven.test.skip package

FROM ${RUNTIME_IMAGE}
COPY csi/install /tmp/install
RUN sh /tmp/install && rm /tmp/install
COPY --from=build /source/csi/target/quarkus-app /source/csi/src/main/jvm.options /opt/nvmeof-csi/

LABEL org.opencontainers.image.title=nvmeof-csi org.opencontainers.image.licenses=Apache-2.0
ENV LANG=C.UTF-8
USER 10001:10001
ENTRYPOINT ["java", "@/opt/nvmeof-csi/jvm.options", "-jar", "/opt/nvmeof-csi/quarkus-run.jar"]
