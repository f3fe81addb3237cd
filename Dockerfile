FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci && mkdir /packed && npm pack --pack-destination /packed

FROM node:24-bookworm-slim
# The sandbox needs bubblewrap, and checkpoints need git. Add chromium for the browser tool, and what your projects need.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /packed /packed
RUN npm install --global /packed/*.tgz && rm -r /packed && install -d -o node -g node /data /state /workspace
USER node
ENV XDG_STATE_HOME=/state
VOLUME /data /state /workspace
EXPOSE 4870
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:4870/readyz').then((response) => process.exit(response.ok ? 0 : 1))"
ENTRYPOINT ["tini", "--", "muster", "--host", "0.0.0.0", "--data", "/data", "--workspace", "/workspace"]
CMD ["serve"]
