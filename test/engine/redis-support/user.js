// A process that uses Redis. It prints the server's run id, and leaves when its input ends.
import { connectRedis } from "../../../dist/src/engine/redis/connect.js";

const link = await connectRedis({
  home: process.argv[2],
  url: process.env.GREENBRANCH_REDIS_URL,
  env: process.env,
});
await link.client.incr("users");
console.log(/run_id:(\w+)/.exec(await link.client.info("server"))[1]);
process.stdin.resume().once("end", () => void link.close());
