// An OpenAI-compatible server with made-up timings. Its faults are chosen by the environment, as a variant's knobs are.
// It appends what it sees to MOCK_LOG, one JSON object a line.

import {spawn} from "node:child_process";
import {appendFileSync, existsSync, readFileSync, writeFileSync} from "node:fs";
import {createServer} from "node:http";
import {join} from "node:path";
import {json} from "node:stream/consumers";
import {setTimeout as sleep} from "node:timers/promises";

const {env} = process;
const knob = (name, otherwise) => Number(env[name] ?? otherwise);
const note = (event) => appendFileSync(env.MOCK_LOG, `${JSON.stringify({variant: env.WORKBOOK_VARIANT, ...event})}\n`);
const earlier = existsSync(env.MOCK_LOG) ? readFileSync(env.MOCK_LOG, "utf8").split('"event":"start"').length - 1 : 0;
/** FAULT_AT counts the starts of all variants, from 1. */
const fault = knob("FAULT_AT", earlier + 1) === earlier + 1 ? env.FAULT : undefined;
const child = env.CHILD && spawn("sleep", ["600"], {detached: true, stdio: "ignore"});
note({event: "start", pid: process.pid, child: child?.pid, args: process.argv.slice(2)});
console.error(`loading weights with the key ${env.OPENAI_API_KEY}\nmock: last words`);
if (fault === "exits") process.exit(3);

let [active, loads, profiling] = [0, 0, undefined];

async function complete(request, response, chat) {
  const body = await json(request);
  const prompt = chat ? body.messages[0].content : body.prompt;
  const isLoad = body.ignore_eos === true;
  note({
    event: isLoad ? "load" : "question",
    prompt,
    active: active + 1,
    profiling: Boolean(profiling),
    model: body.model
  });
  if (isLoad) loads++;
  if (fault === "dies" && loads > 3) process.exit(4);
  if (fault === "hangs" && loads > 3) return;
  const spoilt = isLoad && loads > 1 && loads % knob("SPOIL_EVERY", 0) === 0 && env.SPOIL;
  if (spoilt === "status") return response.writeHead(500).end("out of memory");
  const send = (event) => response.write(`data: ${JSON.stringify(event)}\r\n\r\n`);
  const say = (text, finish_reason = null) =>
    send({choices: [{...(chat ? {delta: {content: text}} : {text}), finish_reason}]});
  active++;
  response.writeHead(200, {"content-type": "text/event-stream"});
  const [tokens, perChunk] = [isLoad ? body.max_tokens : 1, knob("PER_CHUNK", 1)];
  const wrong = fault === "corrupts" && active > knob("CORRUPT_ABOVE", 0);
  for (let sent = 0; sent < tokens && spoilt !== "empty"; sent += perChunk) {
    await sleep(knob("CHUNK_MS", 2));
    say(isLoad ? " tok".repeat(perChunk) : wrong ? (env.BAD_ANSWER ?? " !!!!") : " Paris.");
  }
  active--;
  say("", "length");
  const usage = {prompt_tokens: prompt.split(" ").length, completion_tokens: tokens};
  if (body.stream_options.include_usage) send({choices: [], usage});
  response.end("data: [DONE]\n\n");
}

function writeTraces() {
  for (const rank of [0, 1]) {
    const kernel = {ph: "X", cat: "kernel", name: "attention", pid: 0, tid: 7, dur: 10 + active, args: {stream: 7}};
    const traceEvents = [0, 100, 200].map((ts) => ({...kernel, ts}));
    const trace = {schemaVersion: 1, distributedInfo: {rank}, traceEvents};
    writeFileSync(join(profiling, `TP-${rank}.trace.json`), JSON.stringify(trace));
  }
  profiling = undefined;
}

createServer(async (request, response) => {
  const {url, headers} = request;
  if (url === "/health" && !env.NO_HEALTH) return response.writeHead(fault === "loads" ? 503 : 200).end();
  if (env.NEEDS_KEY && headers.authorization !== `Bearer ${env.NEEDS_KEY}`) return response.writeHead(401).end();
  if (url === "/v1/models") return response.end(JSON.stringify({data: [{id: "/home/someone/models/mock"}]}));
  if (url.endsWith("/completions")) return complete(request, response, url.includes("chat"));
  if (!env.PROFILER || !url.endsWith("_profile")) return response.writeHead(404).end();
  if (env.PROFILER === "crashes") process.exit(5);
  if (url === "/start_profile") profiling = (await json(request)).output_dir;
  else writeTraces();
  response.end();
}).listen(Number(env.PORT), "127.0.0.1");
