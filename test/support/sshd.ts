// A real sshd on loopback, with throwaway keys, behind a relay that counts connections and can cut them.

import {spawn, spawnSync} from "node:child_process";
import {existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync} from "node:fs";
import {connect, createServer} from "node:net";
import {tmpdir, userInfo} from "node:os";
import {join} from "node:path";
import {which} from "zx";
import {freePort, listenOnLoopback} from "../../loaders/ports.js";

const SSHD = "/usr/sbin/sshd";
const isRoot = process.getuid?.() === 0;

/** Why no sshd can be had, or undefined. Under systemd, installing one would also open it to the network. */
export function whyNoSshd() {
  if (!existsSync(SSHD) && which.sync("apt-get", {nothrow: true}) && !existsSync("/run/systemd/system")) {
    const install = "apt-get update -qq; apt-get install -qq -y --no-install-recommends openssh-server openssh-client";
    const [program, ...args] = [...(isRoot ? [] : ["sudo", "-n"]), "env", "DEBIAN_FRONTEND=noninteractive"];
    spawnSync(program, [...args, "sh", "-c", install], {stdio: "ignore", timeout: 120_000});
  }
  return existsSync(SSHD) ? undefined : `there is no ${SSHD}: install openssh-server`;
}

/** `path` is a PATH whose ssh reads a config that knows the server as `gpu-box`, and no other host. */
export async function startSshd(environment = {}) {
  const folder = mkdtempSync(join(tmpdir(), "workbook-sshd-"));
  const write = (name, lines, mode = 0o600) => writeFileSync(join(folder, name), `${lines.join("\n")}\n`, {mode});
  for (const key of ["host", "user"])
    spawnSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, key)]);
  const port = await freePort();

  const cache = join(folder, "it's a $(cache) *");
  const variables = Object.entries({WORKBOOK_CACHE: cache, WORKBOOK_LOCKS: folder, HOME: folder, ...environment});
  write("sshd_config", [
    ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${folder}/host`, `AuthorizedKeysFile ${folder}/user.pub`],
    ...["StrictModes no", "UsePAM no", "PasswordAuthentication no", "PermitUserRC no", "PidFile none"],
    `SetEnv ${variables.map(([name, value]) => `"${name}=${value}"`).join(" ")}`,
    // As a start-up file that greets its user would.
    'ForceCommand printf "Welcome {"; printf Welcome >&2; eval "$SSH_ORIGINAL_COMMAND"'
  ]);
  if (isRoot) mkdirSync("/run/sshd", {recursive: true});
  const sshd = spawn(SSHD, ["-D", "-e", "-f", join(folder, "sshd_config")], {stdio: ["ignore", "ignore", "pipe"]});
  await new Promise((resolve, reject) => {
    let said = "";
    sshd.stderr.on("data", (text) => {
      said += text;
      if (said.includes("Server listening")) resolve(undefined);
    });
    sshd.on("close", () => reject(new Error(`sshd did not start: ${said}`)));
  });

  const sockets = [];
  const relay = createServer({noDelay: true}, (near) => {
    const far = connect({port, host: "127.0.0.1", noDelay: true});
    sockets.push(near, far);
    for (const socket of [near, far]) socket.on("error", () => {});
    near.pipe(far).pipe(near);
  });
  write("ssh_config", [
    ...[
      "Host gpu-box shared no-key",
      "HostName 127.0.0.1",
      `Port ${await listenOnLoopback(relay, 0)}`,
      `User ${userInfo().username}`
    ],
    ...[`UserKnownHostsFile ${folder}/known`, "StrictHostKeyChecking accept-new", "BatchMode yes"],
    ...["IdentitiesOnly yes", "IdentityAgent none", "RequestTTY force", "RemoteCommand echo interactive"],
    ...["Host gpu-box", `IdentityFile ${folder}/user`, "Host no-key", `IdentityFile ${folder}/host`],
    ...["Host shared", `ControlPath ${folder}/shared`],
    ...["Host * !gpu-box !shared !no-key", "ProxyCommand false"]
  ]);
  write("ssh", ["#!/bin/sh", `exec ${which.sync("ssh")} -F ${folder}/ssh_config "$@"`], 0o700);

  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const stop = () => {
    cut();
    relay.close();
    sshd.kill();
    rmSync(folder, {recursive: true, force: true, maxRetries: 3});
  };
  return {path: `${folder}:${process.env.PATH}`, folder, cache, connections: () => sockets.length / 2, cut, stop};
}
