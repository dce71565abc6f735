import { open, readdir } from "node:fs/promises";
import { join } from "node:path";

const CHUNK_BYTES = 64 * 1024;

/**
 * Redis drops a half-written last command by itself, but refuses a log that ends in the zeros
 * that a power cut can leave. Every whole command ends in CRLF, so those zeros were never acknowledged.
 * Only the `.incr.aof` files of Redis 7 hold nothing but commands; a snapshot may rightly end in a zero.
 */
export async function trimTornTail(folder: string): Promise<void> {
  const logs = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".incr.aof"));
  await Promise.all(logs.map((name) => trimZeros(join(folder, name))));
}

async function trimZeros(path: string): Promise<void> {
  const file = await open(path, "r+");
  try {
    const { size } = await file.stat();
    let end = size;
    while (end > 0) {
      const start = Math.max(0, end - CHUNK_BYTES);
      const { buffer } = await file.read(Buffer.alloc(end - start), { position: start });
      end = start + buffer.findLastIndex((byte) => byte !== 0) + 1;
      if (end > start) break;
    }
    if (end < size) await file.truncate(end);
  } finally {
    await file.close();
  }
}
