# An example image. From the root of the repository:
#   docker build -f deploy/Dockerfile -t basin .
#   docker run -p 127.0.0.1:7411:7411 -v basin:/data -e BASIN_KEY basin
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/basin ./cmd/basin && mkdir /out/data

FROM scratch
COPY --from=build /out/basin /basin
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV BASIN_DATA=/data
VOLUME /data
EXPOSE 7411
ENTRYPOINT ["/basin"]
CMD ["serve", "--listen", ":7411"]
