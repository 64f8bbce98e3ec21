import * as Inputs from "npm:@observablehq/inputs";
import {onAddressWhileShown, readAddress, writeAddress} from "./address.js";
import type {Control} from "./linked.js";

/** By name: the values that it gives to `linked` controls, under their keys. */
export type Presets = Record<string, Record<string, string | number>>;

const OTHER = "Other";

/** A menu that sets several controls in one step, and names the preset that they stand at. It has no state of its own. */
export function presets(label: string, all: Presets): HTMLElement {
  const names = Object.keys(all);
  const menu: Control<string> = Inputs.select([...names, OTHER], {label, disabled: [OTHER]});
  const select = menu.querySelector("select") as HTMLSelectElement;
  const valuesOf = (name: string): [string, string][] =>
    Object.entries(all[name] ?? {}).map(([key, value]) => [key, String(value)]);
  const isSet = (name: string): boolean => valuesOf(name).every(([key, value]) => readAddress(key) === value);
  const follow = (): void => {
    select.selectedIndex = [...names, OTHER].findIndex(isSet);
  };
  menu.addEventListener("input", () => writeAddress(Object.fromEntries(valuesOf(menu.value))));
  onAddressWhileShown(menu, follow);
  follow();
  return menu;
}
