import MarkdownIt from "markdown-it";
import { useMemo } from "preact/hooks";

// A model or a stranger wrote the text, so markup, links and images stay as they were typed.
const renderer = new MarkdownIt({ html: false }).disable(["link", "image", "autolink", "reference"]);

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => renderer.render(text.replace(/^- \[ \] /gm, "- ")), [text]);
  return <div class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}
