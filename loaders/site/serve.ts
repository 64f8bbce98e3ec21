import {once} from "node:events";
import {existsSync, readFileSync} from "node:fs";
import {createServer, type Server} from "node:http";
import {join, posix} from "node:path";
import sirv from "sirv";
import {InputError} from "../../src/core/errors.js";
import type {Log} from "../log.js";
import {LOOPBACK, listenOnLoopback} from "../ports.js";

export interface Serving {
  url: string;
  close(): Promise<void>;
}

export {LOOPBACK, listenOnLoopback};

export async function closeServer(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  server.closeAllConnections();
  await closed;
}

/** The 404 page of the site that a path lies in, which may be in a folder below the one that is served. */
function notFoundPage(dir: string, url: string): Buffer | string {
  const folders = posix.resolve("/", url.replace(/\?.*/, "")).split("/");
  const pages = folders.map((_, depth) => join(dir, ...folders.slice(0, depth + 1), "404.html"));
  const page = pages.findLast(existsSync);
  return page ? readFileSync(page) : "Not found";
}

/** Serves a built site. Files are looked up at each request, so a rebuild shows on the next load. */
export async function serveSite(dir: string, {port}: {port?: number}, log: Log): Promise<Serving> {
  if (!existsSync(dir)) throw new InputError(`${dir}: there is no such folder. Run workbook build first.`);
  const files = sirv(dir, {dev: true, etag: true});
  const server = createServer((request, response) =>
    files(request, response, () => {
      response.writeHead(404, {"content-type": "text/html; charset=utf-8"}).end(notFoundPage(dir, request.url ?? "/"));
    })
  );
  const url = `http://${LOOPBACK}:${await listenOnLoopback(server, port)}/`;
  log.say(`Serving ${dir} at ${url}`);
  return {url, close: () => closeServer(server)};
}
