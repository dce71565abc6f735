FROM node:26-bookworm-slim AS build
WORKDIR /opt/greenbranch
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Gates run in this image: add whatever else your project's install, build and tests need.
FROM node:26-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/greenbranch
COPY --from=build /opt/greenbranch/package.json ./
COPY --from=build /opt/greenbranch/node_modules node_modules
COPY --from=build /opt/greenbranch/dist dist
COPY scripts/clone-and-run.sh scripts/
RUN ln -s /opt/greenbranch/dist/bin/greenbranch.js /usr/local/bin/greenbranch

USER node
WORKDIR /home/node
ENTRYPOINT ["/opt/greenbranch/scripts/clone-and-run.sh"]
CMD ["greenbranch", "worker"]
