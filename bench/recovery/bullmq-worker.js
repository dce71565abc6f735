import { Worker } from "bullmq";

function startAndHang() {
  process.send("started");
  return new Promise(() => {});
}

await new Worker("plain", startAndHang, { connection: JSON.parse(process.argv[2]) }).waitUntilReady();
