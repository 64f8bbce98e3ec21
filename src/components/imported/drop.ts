// Reads a dropped or chosen file in the browser, with the importer's own code. The file goes nowhere.

import * as Inputs from "npm:@observablehq/inputs";
import {html} from "npm:htl";
import {InputError, messageOf} from "../../core/errors.js";
import {formatCount} from "../../core/format.js";
import {partsOf, webGunzip} from "../../core/formats/text/bytes.js";
import {decodeText} from "../../core/formats/text/decode.js";
import {importSource} from "../../core/import/open.js";
import type {ImportOptions} from "../../core/import/read.js";
import {KERNEL_GROUPS_FILE} from "../../core/runs/run.js";
import type {OpenTrace} from "../../core/steps/parts.js";
import {notice} from "../finding/notices.js";
import {siteUrl} from "../page/address.js";
import {stepsView} from "../steps/view.js";
import type {Shown} from "./shown.js";
import {importedView} from "./view.js";

type Dropped = Shown & OpenTrace;

async function readFile(file: File, options: ImportOptions, kernelGroups: string): Promise<Dropped> {
  try {
    const source = {file: file.name, bytes: file.size, parts: partsOf(file.stream()), gunzip: webGunzip, decodeText};
    const {details, tables, launches} = await importSource(source, options);
    const rowsOf: OpenTrace["rowsOf"] = async (step) => launches?.(step.first_row, step.last_row) ?? [];
    return {...tables, info: {label: file.name, ...details}, kernelGroups, rowsOf};
  } catch (error) {
    throw error instanceof InputError
      ? error
      : new InputError(`${file.name}: it could not be read (${messageOf(error)}).`);
  }
}

const isTrace = ({steps}: Dropped): boolean => steps.length > 0;

function viewOf(files: Dropped[], before: Dropped[]): HTMLElement {
  const [first] = files as [Dropped];
  if (!isTrace(first) || (files.length === 1 && before.length === 0)) return importedView(first);
  const [now, earlier] = [files, before].map((side) => side.map(({info}) => info.label).join(", "));
  return html`<div class="imported"><p class="lede">${now}${earlier && `, against ${earlier}`}</p>${stepsView(files, before)}</div>`;
}

const HINTS = {
  unit: "ms or GB/s",
  params: "M,N,K",
  metric: "bandwidth",
  gpu: "NVIDIA H200",
  step: "a regular expression",
  batch: "32"
};

/** The command's flags, for a file that does not say. */
function flagForm(): HTMLElement & {value: Record<string, string>} {
  const fields = Object.entries(HINTS).map(([flag, placeholder]) => {
    const field = Inputs.text({label: `--${flag}`, placeholder, autocomplete: "off"});
    field.querySelector("input").name = flag;
    return [flag, field];
  });
  const decimal = Inputs.select(["", "point", "comma"], {
    label: "--decimal",
    format: (mark: string) => mark || "from the file"
  });
  return Inputs.form({...Object.fromEntries(fields), decimal});
}

function optionsOf(flags: Record<string, string>): ImportOptions {
  const {params, batch, ...rest} = Object.fromEntries(
    Object.entries(flags).map(([flag, text]) => [flag, text.trim() || undefined])
  );
  if (batch && !/^[1-9]\d{0,8}$/.test(batch)) throw new InputError("--batch must be a whole number of 1 or more.");
  return {...rest, batch: batch ? Number(batch) : undefined, params: params?.split(",").map((name) => name.trim())};
}

export function dropPage(invalidation: Promise<unknown>): HTMLElement {
  const chooser = html<HTMLInputElement>`<input type="file" name="file" multiple>`;
  const zone = html`<label class="drop-zone"><span>Drop a file anywhere on this page, or choose one. Traces of several ranks or batches go together.</span>${chooser}</label>`;
  let flags = flagForm();
  const fold = html<HTMLDetailsElement>`<details class="flags"><summary>Flags, for what a file does not say</summary>${flags}</details>`;
  const status = html`<div role="status"></div>`;
  const result = html`<div></div>`;
  const kernelGroups = fetch(siteUrl(`_file/${KERNEL_GROUPS_FILE}`)).then(
    (response) => (response.ok ? response.text() : ""),
    () => ""
  );
  let [chosen, before]: [File[], Dropped[]] = [[], []];
  let latest: symbol | undefined;

  const keepAsBefore = (files: Dropped[]): HTMLElement => {
    const keep = (): void => {
      before = files;
      status.replaceChildren(
        html`<p class="count">Kept ${formatCount(files.length, "trace")}. Now drop those from after the change.</p>`
      );
    };
    return html`<button type="button" class="tool" onclick=${keep}>Compare the next drop with this</button>`;
  };
  const show = async (): Promise<void> => {
    const turn = Symbol();
    latest = turn;
    result.replaceChildren();
    try {
      const files: Dropped[] = [];
      for (const file of chosen) {
        status.replaceChildren(html`<p class="count">Reading ${file.name}…</p>`);
        files.push(await readFile(file, optionsOf(flags.value), await kernelGroups));
        if (latest !== turn) return;
        if (!isTrace(files[0] as Dropped)) break;
      }
      if (files.length === 0) return;
      result.replaceChildren(viewOf(files, before));
      const rest =
        files.length < chosen.length ? " Only traces with steps are shown together: this is the first file." : "";
      status.replaceChildren(
        html`<p class="count">Read in this browser.${rest} To keep it as a run, use <code>workbook import</code>. ${files.some(isTrace) ? keepAsBefore(files) : null}</p>`
      );
    } catch (error) {
      if (latest !== turn) return;
      status.replaceChildren(notice("refused", "failure", messageOf(error)));
      if (/--(unit|decimal|params)/.test(messageOf(error))) fold.open = true;
    }
  };
  const take = ([...files]: Iterable<File>): void => {
    if (files.length === 0) return;
    if (chosen.length > 0) {
      const blank = flagForm();
      flags.replaceWith(blank);
      flags = blank;
    }
    chosen = files;
    chooser.value = ""; // or the browser would not report the same file again, after an edit
    show();
  };
  chooser.onchange = () => take(chooser.files ?? []);
  fold.onchange = show;

  // Over the whole window: a file that misses the zone would otherwise replace the page.
  const stop = new AbortController();
  invalidation.then(() => stop.abort());
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    const follow = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.toggleAttribute("data-over", type === "dragover");
      if (type === "drop") take(event.dataTransfer.files);
    };
    addEventListener(type, follow, {signal: stop.signal});
  }
  return html`<div>${zone}${status}${fold}${result}</div>`;
}
