import type { Rule } from "./sandbox-rules.ts";

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm pseudo-tty system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (subpath "/dev"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const NETWORK = `(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.trustd.agent"))`;

/** Paths go in as parameters, so none needs quoting for the profile's language. */
export function seatbeltArguments(rules: readonly Rule[], network: boolean): string[] {
  const statements = rules.map(({ access }, index) => statement(access, `(param "P${index}")`));
  const profile = [BASE, ...(network ? [NETWORK] : []), ...statements].join("\n");
  return ["-p", profile, ...rules.map(({ source }, index) => `-DP${index}=${source}`), "--"];
}

function statement(access: Rule["access"], path: string): string {
  if (access === "none") return `(deny file-read-data (subpath ${path}))`;
  const read = `(allow file-read* file-read-data file-map-executable (subpath ${path}))`;
  if (access === "read") return read;
  return `${read}
(allow file-write* network-bind network-inbound network-outbound (subpath ${path}))
(deny file-write-unlink (literal ${path}))`;
}
