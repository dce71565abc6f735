import { createServer } from "node:http";
import { createApp } from "./app.js";
import { connectStore } from "./store.js";

createServer(createApp(connectStore(process.env.STORE_URL))).listen(Number(process.env.PORT), "127.0.0.1");
