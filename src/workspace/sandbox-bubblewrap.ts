import type { Rule } from "./sandbox-rules.ts";

/** The command starts from an empty root, so /run, /tmp and every socket in them are simply absent. */
export function bubblewrapArguments(rules: readonly Rule[], network: boolean): string[] {
  return [
    ["--unshare-all", "--die-with-parent", "--new-session"],
    network ? ["--share-net"] : [],
    // With its capabilities, root could undo the mounts.
    ["--cap-drop", "ALL"],
    ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"],
    ...rules.map(mount),
    ["--remount-ro", "/", "--"],
  ].flat();
}

function mount({ path, source, access, isFolder }: Rule): string[] {
  if (access === "none") return isFolder ? ["--tmpfs", path] : ["--dev-bind", "/dev/null", path];
  if (access === "write") return ["--bind", source, path];
  // A second name for a folder is a link, so that what is hidden in it is hidden under both.
  if (path !== source) return ["--symlink", source, path];
  return ["--ro-bind", source, path];
}
