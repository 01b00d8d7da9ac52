# docker build -t artifact . && docker run --rm --network none artifact [TIER]
FROM eclipse-temurin:17-jre-jammy
WORKDIR /artifact
COPY . .
RUN test -f lib/tla2tools.jar || { echo 'Put tla2tools.jar into lib/ first; see README.md.' >&2; exit 1; }
USER nobody
ENTRYPOINT ["sh", "run.sh"]
