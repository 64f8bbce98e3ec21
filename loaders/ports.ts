import {once} from "node:events";
import {type AddressInfo, createServer, type Server} from "node:net";
import {InputError, messageOf} from "../src/core/errors.js";

export const LOOPBACK = "127.0.0.1";
const FIRST_PORT = 3000;

/** Listens on `port`, or on the first free one from 3000, and gives the port. */
export async function listenOnLoopback(server: Server, port: number | undefined): Promise<number> {
  for (let candidate = port ?? FIRST_PORT; ; ++candidate) {
    try {
      await once(server.listen(candidate, LOOPBACK), "listening");
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if (port === undefined && (error as NodeJS.ErrnoException).code === "EADDRINUSE") continue;
      throw new InputError(`Port ${candidate} cannot be used (${messageOf(error)}). Choose another with --port.`);
    }
  }
}

/** The port that `listenOnLoopback` would take, left free for another program. */
export async function probePort(port: number | undefined): Promise<number> {
  const probe = createServer();
  const free = await listenOnLoopback(probe, port);
  await once(probe.close(), "close");
  return free;
}

export const freePort = (): Promise<number> => probePort(0);
