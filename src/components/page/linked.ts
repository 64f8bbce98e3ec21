// Any of Observable's Inputs, with its value kept in the URL.

import {onAddressWhileShown, readAddress, writeAddress} from "./address.js";

export type Control<T> = HTMLElement & {value: T};

/** A drag or a typed word is one step for Back, and browsers limit how often a page may change its URL. */
const PAUSE_MS = 300;

const isPlain = (value: unknown): boolean => Object(value) !== value;

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
const fieldsOf = (input: HTMLElement): Field[] => [...input.querySelectorAll<Field>("input, select, textarea")];
const isBox = (field: Field): field is HTMLInputElement => field.type === "checkbox" || field.type === "radio";

const isList = (input: Control<unknown>): boolean =>
  Array.isArray(input.value) && input.querySelector(":scope > div > label > [type=checkbox], [multiple]") !== null;

/** A value that text cannot stand for, such as an object from a menu, is kept as what the reader entered. */
function textOf(input: Control<unknown>): string {
  const {value} = input;
  if (isPlain(value)) return String(value ?? "");
  if (isList(input) && (value as unknown[]).every(isPlain)) return JSON.stringify(value);
  return JSON.stringify({fields: fieldsOf(input).map((field) => (isBox(field) ? field.checked : field.value))});
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function enter(input: HTMLElement, entries: unknown[]): void {
  for (const [i, field] of fieldsOf(input).entries()) {
    const property = isBox(field) ? "checked" : "value";
    if (i >= entries.length || field[property as keyof Field] === entries[i]) continue;
    Object.assign(field, {[property]: entries[i]});
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
  }
}

/** Whether the input took the value that the text stands for. A slider takes the nearest that it has. */
function restore(input: Control<unknown>, text: string): boolean {
  const value = parsed(text);
  const {fields} = Object(value);
  if (Array.isArray(fields)) enter(input, fields);
  else if (isList(input)) input.value = [value].flat();
  else {
    // Which type the text stands for is known only to the input. Some, such as a search, take no value at all.
    for (const meant of [text, text === "" ? null : value])
      if (textOf(input) !== text) Reflect.set(input, "value", meant);
  }
  return textOf(input) === text || (typeof value === "number" && input.querySelector("[type=range]") !== null);
}

/** Gives the input back, for Framework's `view`. Two with the same key move together. */
export function linked<Input extends Control<unknown>>(key: string, input: Input): Input {
  const initial = textOf(input);
  let [seen, pause, following]: [string | null, number?, boolean?] = [null];
  const follow = (): void => {
    seen = readAddress(key);
    following = true;
    if (seen === null || !restore(input, seen)) restore(input, initial);
    input.dispatchEvent(new Event("input", {bubbles: true}));
    following = false;
  };
  const write = (replace = false): void => {
    clearTimeout(pause);
    const text = textOf(input);
    seen = text === "" && initial === "" ? null : text;
    writeAddress({[key]: seen}, {replace});
  };
  follow();
  write(true); // so that a link outlives a change of default
  input.dataset.linked = key;
  // Inputs labels a slider's number box, and not the slider.
  input.querySelector("[type=range]")?.setAttribute("aria-label", input.querySelector("label")?.textContent ?? key);
  input.addEventListener("change", () => following || queueMicrotask(write));
  input.addEventListener("input", () => {
    clearTimeout(pause);
    if (!following) pause = window.setTimeout(write, PAUSE_MS);
  });
  onAddressWhileShown(input, () => readAddress(key) === seen || follow());
  return input;
}

/** Each of the page's controls, by its key. */
export function linkedValues(): [key: string, text: string][] {
  const inputs = document.querySelectorAll<Control<unknown>>("[data-linked]");
  return [...new Map(Array.from(inputs, (input) => [input.dataset.linked as string, textOf(input)]))];
}
