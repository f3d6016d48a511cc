# Build from the project's root: docker build -f deploy/container/Dockerfile -t dibs .

FROM quay.io/quarkus/ubi9-quarkus-mandrel-builder-image:jdk-25 AS build
USER quarkus
COPY --chown=quarkus:quarkus mvnw pom.xml /code/
COPY --chown=quarkus:quarkus .mvn /code/.mvn
COPY --chown=quarkus:quarkus src/main /code/src/main
COPY --chown=quarkus:quarkus src/clients/java/src/main /code/src/clients/java/src/main
WORKDIR /code
RUN ./mvnw -B package -Dnative -Dquick -DskipTests

FROM quay.io/quarkus/ubi9-quarkus-micro-image:2.0
COPY --from=build /code/target/dibs /usr/local/bin/dibs
# A number, so that Kubernetes can tell that it is not root.
USER 1001
# Off loopback, Dibs starts only with DIBS_API_KEYS or DIBS_AUTH=none.
ENV DIBS_HOST=0.0.0.0
EXPOSE 8080
# These limits suit 512 MB of memory. The same flags, given as arguments, take their place.
ENTRYPOINT ["/usr/local/bin/dibs", "-Xmx256m", "-XX:MaxDirectMemorySize=96m"]
