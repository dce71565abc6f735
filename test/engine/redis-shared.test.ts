import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, type Socket, createConnection, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { SetupError } from "../../src/core/errors.ts";
import { connectRedis } from "../../src/engine/redis/connect.ts";
import { startEngine } from "../support/engine.ts";
import { freePort, startLocalRedis, startRedis } from "../support/redis.ts";

const SECRET = "s3cret";

async function connect(url: string) {
  const link = await connectRedis({ home: "/nonexistent", url, env: {} });
  onTestFinished(() => link.close());
  return link;
}

async function refusal(url: string) {
  const error = await connect(url).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).not.toContain(SECRET);
  return error.message;
}

/** Starts a server with these settings and gives its `host:port`. */
async function serve(...settings: string[]) {
  const redis = await startLocalRedis(settings);
  onTestFinished(() => redis.stop());
  return new URL(redis.url).host;
}

async function listen(onConnection: (socket: Socket) => void) {
  const server = createServer(onConnection).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("lists a queue's pause once, though the reply to it was lost", async () => {
  const [host, port] = (await serve()).split(":");
  let isLost = false;
  const proxy = await listen((client) => {
    const redis = createConnection(Number(port), host).on("error", () => {});
    let losesReply = false;
    client.on("error", () => {}).on("close", () => redis.end());
    client.on("data", (chunk) => {
      if (!isLost && chunk.includes('"by":"ada"')) isLost = losesReply = true;
      redis.write(chunk);
    });
    redis.on("data", (chunk) => (losesReply ? client.destroy() : client.write(chunk)));
  });
  const { jobs } = await startEngine([], { work: false, url: `redis://${proxy}` });
  await jobs.setPaused("gate", true, "ada");
  expect([isLost, await jobs.switches()]).toMatchObject([true, [{ queue: "gate", paused: true }]]);
});

test("rides out a restart on every connection, and closes while the server is down", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const link = await connect(redis.url);
  const other = link.duplicate();
  await link.client.set("kept", "yes");

  await redis.kill();
  const reads = Promise.all([link.client.get("kept"), other.get("kept")]);
  await redis.restart();
  expect(await reads).toEqual(["yes", "yes"]);

  await redis.kill();
  await link.close();
  await expect.poll(() => [link.client.status, other.status]).toEqual(["end", "end"]);
});

test("logs in with a password or as an ACL user, to the database named", async () => {
  const password = `${SECRET}@/#%`;
  const host = await serve(
    "--requirepass",
    password,
    "--user",
    "ci",
    "on",
    `>${SECRET}`,
    "~*",
    "+@all",
    "-config",
  );
  const owner = await connect(`redis://:${encodeURIComponent(password)}@${host}`);
  const ci = await connect(` redis://ci:${SECRET}@${host}/3\n`);
  await ci.client.set("place", "three");

  expect(ci.label).toBe(`Redis at ${host}/3`);
  expect(await owner.client.get("place")).toBeNull();
  await owner.client.select(3);
  expect(await owner.client.get("place")).toBe("three");

  expect(await refusal(`redis://:${SECRET}@${host}`)).toContain("Check the user and password");
  expect(await refusal(`redis://${host}`)).toContain("Check the user and password");
  expect(await refusal(`redis://ci:${SECRET}@${host}/99`)).toContain("database number");
});

test.skipIf(!which.sync("openssl", { nothrow: true }))(
  "speaks TLS, and only to a server that it trusts",
  async () => {
    const dir = await mkdtemp(join(tmpdir(), "gb-tls-"));
    onTestFinished(() => rm(dir, { recursive: true }));
    const [key, cert] = [join(dir, "key.pem"), join(dir, "cert.pem")];
    await execa`openssl req -x509 -newkey rsa:2048 -nodes -keyout ${key} -out ${cert} -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
    const port = await freePort();
    await serve(
      "--tls-port",
      `${port}`,
      "--tls-cert-file",
      cert,
      "--tls-key-file",
      key,
      "--tls-auth-clients",
      "no",
    );
    const url = `rediss://127.0.0.1:${port}`;

    expect(await refusal(url)).toContain("NODE_EXTRA_CA_CERTS");
    expect(await refusal(`redis://127.0.0.1:${port}`)).toContain("rediss:// for TLS");
    const user = join(import.meta.dirname, "redis-support/user.js");
    const env = { NODE_EXTRA_CA_CERTS: cert, GREENBRANCH_REDIS_URL: url };
    const { stdout } = await execa(process.execPath, [user, dir], { env, extendEnv: false, input: "" });
    expect(stdout).toMatch(/^\w{40}$/);
  },
);

test.each([
  `127.0.0.1:1`,
  `http://:${SECRET}@127.0.0.1:1`,
  `redis://:${SECRET}@`,
  `redis://:${SECRET}@127.0.0.1:99999`,
  `redis://:${SECRET}@127.0.0.1:1/main`,
  `redis://:${SECRET}%@127.0.0.1:1`,
  `redis://user:1#${SECRET}@127.0.0.1:1`,
  `redis://127.0.0.1:1?password=${SECRET}`,
])("refuses the malformed URL %s", async (url) => {
  expect(await refusal(url)).toContain("is not a valid Redis URL");
});

test("gives up on a server that is absent, silent or not Redis", async () => {
  const silent = await listen((socket) => socket.resume());
  const web = await listen((socket) => socket.resume().end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  const hosts = [`127.0.0.1:${await freePort()}`, silent, web];

  expect(await Promise.all(hosts.map((host) => refusal(`redis://:${SECRET}@${host}`)))).toEqual([
    expect.stringContaining("ECONNREFUSED"),
    expect.stringContaining("no answer in 4 s"),
    expect.stringContaining("Check that it is running"),
  ]);
});

test("keeps the password out of an error that the server quotes it in", async () => {
  const host = await serve("--rename-command", "HELLO", "", "--rename-command", "AUTH", "");
  expect(await refusal(`redis://:${SECRET}@${host}`)).toContain("unknown command");
});

test("names every setting that could lose a run", async () => {
  const message = await refusal(
    `redis://${await serve("--appendonly", "no", "--maxmemory-policy", "allkeys-lru")}`,
  );
  expect(message).toContain("maxmemory-policy noeviction");
  expect(message).toContain("appendonly yes");
});

test("refuses a replica", async () => {
  expect(
    await refusal(`redis://${await serve("--replicaof", "127.0.0.1", `${await freePort()}`)}`),
  ).toContain("replica");
});

test("refuses a version that is too old", async () => {
  const info = "redis_version:5.0.7\r\naof_enabled:1\r\n";
  const reply = (command: string) =>
    command.endsWith("info\r\n") ? `$${info.length}\r\n${info}\r\n` : "+OK\r\n";
  const host = await listen((socket) =>
    socket.on("data", (data) =>
      socket.write(
        String(data)
          .split(/(?=^\*)/m)
          .map(reply)
          .join(""),
      ),
    ),
  );
  expect(await refusal(`redis://${host}`)).toContain("version 5.0.7: upgrade to 6.0");
});
