/** What a command may reach beyond the system's own programs and libraries. Everything else is hidden. */
export interface Confinement {
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  /** Hidden even inside a readable folder. A readable path inside one of these is still shown. */
  readonly hidden: readonly string[];
  readonly network: boolean;
  /** A second path for a writable folder. Only bubblewrap can give one. */
  readonly alias?: { readonly path: string; readonly source: string };
}

/** Of several rules that cover a path, the last applies. */
export interface Rule {
  readonly path: string;
  /** Where it really is: a path with no symlink in it. */
  readonly source: string;
  readonly access: "none" | "read" | "write";
  readonly isFolder: boolean;
}
