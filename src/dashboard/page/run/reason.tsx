import { Markdown } from "../parts/markdown.tsx";

/** All but the first line. What there is to approve is a document; anything else may be a tool's output. */
export function RestOfReason({ code, message }: { code: string; message: string }) {
  const rest = message.trim().split("\n").slice(1).join("\n").trim();
  if (!rest) return null;
  return (
    <div class="reason" tabIndex={0}>
      {code === "approval" ? <Markdown text={rest} /> : <pre>{rest}</pre>}
    </div>
  );
}
