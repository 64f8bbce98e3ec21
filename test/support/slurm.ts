// Debian's real Slurm as a cluster of one node on loopback, with a config of its own. Links to harmless devices
// stand for its one or two GPUs.

import {execFile, spawn, spawnSync} from "node:child_process";
import {once} from "node:events";
import {existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync} from "node:fs";
import {hostname, tmpdir, userInfo} from "node:os";
import {join} from "node:path";
import {promisify} from "node:util";
import {vi} from "vitest";
import {which} from "zx";
import {freePort} from "../../loaders/ports.js";

const DAEMONS = ["/usr/sbin/slurmctld", "/usr/sbin/slurmd"];

/** Why no cluster can be had, or undefined. Under systemd, installing the daemons would also start them. */
export function whyNoSlurm() {
  if (process.getuid?.() !== 0) return "slurmd starts jobs only as root";
  // The daemons listen at the machine's own name, and they ask nobody who they are.
  if (!spawnSync("getent", ["ahostsv4", hostname()], {encoding: "utf8"}).stdout?.startsWith("127.0.0.1"))
    return "this machine's name is not 127.0.0.1, so the cluster would be open to the network";
  if (!DAEMONS.every(existsSync) && which.sync("apt-get", {nothrow: true}) && !existsSync("/run/systemd/system")) {
    const install = "apt-get update -qq; apt-get install -qq -y --no-install-recommends slurmctld slurmd slurm-client";
    spawnSync("env", ["DEBIAN_FRONTEND=noninteractive", "sh", "-c", install], {stdio: "ignore", timeout: 240_000});
  }
  return DAEMONS.every(existsSync) ? undefined : "Slurm is not installed: install slurmctld, slurmd and slurm-client";
}

export async function startSlurm({gpus}) {
  const folder = mkdtempSync(join(tmpdir(), "workbook-slurm-"));
  const write = (name, lines) => writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
  const user = userInfo().username;
  for (const name of ["state", "spool"]) mkdirSync(join(folder, name));
  for (let i = 0; i < gpus; i++) symlinkSync(["/dev/null", "/dev/zero"][i], join(folder, `gpu${i}`));
  write("cgroup.conf", ["CgroupPlugin=cgroup/v1"]);
  write("gres.conf", [`Name=gpu File=${folder}/gpu[0-${gpus - 1}]`]);
  write("slurm.conf", [
    ...["ClusterName=test", `SlurmctldHost=${hostname().split(".")[0]}(127.0.0.1)`],
    ...[`SlurmctldPort=${await freePort()}`, `SlurmdPort=${await freePort()}`],
    "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny",
    ...[`SlurmUser=${user}`, "AuthType=auth/none", "CredType=cred/none", "MpiDefault=none"],
    ...["ProctrackType=proctrack/linuxproc", "TaskPlugin=task/none", "SelectType=select/cons_tres"],
    ...["SelectTypeParameters=CR_CPU", "GresTypes=gpu", "SlurmdParameters=config_overrides"],
    ...[`StateSaveLocation=${folder}/state`, `SlurmdSpoolDir=${folder}/spool`],
    ...[`SlurmctldPidFile=${folder}/ctld.pid`, `SlurmdPidFile=${folder}/d.pid`],
    ...[`SlurmctldLogFile=${folder}/ctld.log`, `SlurmdLogFile=${folder}/d.log`],
    `NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:${gpus}`,
    "PartitionName=gpu Nodes=node Default=YES State=UP"
  ]);
  const env = {SLURM_CONF: join(folder, "slurm.conf")};
  const options = {env: {...process.env, ...env}};
  const daemons = [
    spawn(DAEMONS[0], ["-D"], {...options, stdio: "ignore"}),
    spawn(DAEMONS[1], ["-D", "-N", "node"], {...options, stdio: "ignore"})
  ];
  const ask = async (program, ...args) => (await promisify(execFile)(program, args, options)).stdout.trim();
  const stop = async () => {
    const running = daemons.filter(({exitCode}) => exitCode === null);
    await Promise.all(running.map((daemon) => daemon.kill() && once(daemon, "exit")));
    rmSync(folder, {recursive: true, force: true, maxRetries: 3});
  };
  const isIdle = async () => (await ask("sinfo", "-h", "-o", "%t").catch(() => "")) === "idle";
  await vi.waitUntil(isIdle, {timeout: 60_000, interval: 250}).catch(async (error) => {
    await stop();
    throw error;
  });
  /** Every job's state, oldest first. */
  const states = async () =>
    (await ask("squeue", "-h", "-t", "all", "-S", "i", "-o", "%T")).split("\n").filter(Boolean);
  return {env, ask, states, stop};
}
