import type { Folder } from "../project.ts";
import { automationOf, present, REPORT_ADVICE, type Toolchain } from "./toolchain.ts";

export async function detectRust(folder: Folder): Promise<Toolchain | undefined> {
  if (!folder.has("Cargo.toml")) return undefined;
  const manifest = await folder.read("Cargo.toml");
  const automation = await automationOf(folder);
  const anywhere = (...names: string[]) => folder.lineage().some((above) => above.has(...names));
  const scope = /^\[workspace[\].]/m.test(manifest) ? " --workspace" : "";

  const formats = anywhere("rustfmt.toml", ".rustfmt.toml") || /cargo (\+\S+ )?fmt|rustfmt/.test(automation);
  const lints = anywhere("clippy.toml", ".clippy.toml") || /clippy/.test(automation + manifest);
  const strict = /clippy.*(-D ?|--deny[ =])warnings/.test(automation) ? " -- -D warnings" : "";
  return {
    manifest: "Cargo.toml",
    install: {
      command: anywhere("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch",
      manager: "cargo",
      directory: folder.path,
    },
    gates: present({
      format: formats && "cargo fmt --all --check",
      lint: lints && `cargo clippy${scope}${strict}`,
      build: `cargo build${scope}`,
      test: `cargo test${scope}`,
    }),
    missing: lints ? [] : ["lint"],
    fixers: (gates) =>
      Object.values(gates).some((line) => line.includes("cargo fmt")) ? ["cargo fmt --all"] : [],
    coverage: () => undefined,
    coverageAdvice: REPORT_ADVICE,
  };
}
