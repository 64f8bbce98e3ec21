// A profile's kernels: where the time went, and how each launch fills the GPU.

import {sum} from "npm:d3";
import {html} from "npm:htl";
import {formatCount, formatDuration, formatNumber} from "../../core/format.js";
import {NEARLY_EMPTY, POOR_FILL, residenceOf} from "../../core/import/residency.js";
import {isArch} from "../../core/models/architectures.js";
import {describeLimits} from "../../core/models/occupancy-words.js";
import {formatFill} from "../../core/models/waves.js";
import {decodeParams} from "../../core/runs/params.js";
import {grouping} from "../../core/steps/groups.js";
import {ACCENT, MUTED} from "../charts/colours.js";
import {timeColumn} from "../figure/columns.js";
import {figure, tableFigure} from "../figure/figure.js";
import {importedSource, modelledSource} from "../figure/sources.js";
import {notice} from "../finding/notices.js";
import {bars} from "./plots.js";
import {fromTable, KERNEL, type Shown} from "./shown.js";

const TOP = 12;
const NAMED_TAILS = 3;

export function describeProfile({kernel_totals}: Shown): string {
  const [top] = kernel_totals;
  const total = sum(kernel_totals, (kernel) => kernel.total_duration_ns);
  const launches = `${formatCount(
    sum(kernel_totals, (kernel) => kernel.launches),
    "launch"
  )} of ${formatCount(kernel_totals.length, "kernel")}`;
  if (!top?.total_duration_ns) return `${launches}, with no times.`;
  const most =
    kernel_totals.length > 1
      ? ` The largest share, ${formatFill(top.total_duration_ns / total)}, goes to ${top.short_name}.`
      : "";
  return `${launches}, with ${formatDuration(total)} of kernel time.${most}`;
}

export function topKernels(shown: Shown): HTMLElement {
  const {kernel_totals} = shown;
  const total = sum(kernel_totals, (kernel) => kernel.total_duration_ns);
  const rows = kernel_totals.map(({short_name, name, launches, total_duration_ns: time}) => ({
    ...{short_name, name, launches, total_duration_ns: time},
    group: grouping(shown.kernelGroups).of(name),
    share: time && time / total,
    mean_duration_ns: time && time / launches
  }));
  const common = {
    ...{id: "top-kernels", ...fromTable(shown, "kernel_totals")},
    columns: {
      ...{short_name: KERNEL, launches: "launches", total_duration_ns: timeColumn("total")},
      ...{share: {label: "share", format: formatFill}, mean_duration_ns: timeColumn("mean"), group: "group"}
    }
  };
  if (total === 0) return tableFigure("Kernels", rows, {...common, caption: "The file has no times."});
  const bar = (name: string, kernels: typeof rows, series: string) => {
    const value = sum(kernels, (kernel) => kernel.total_duration_ns);
    return {name, value, series, remark: formatFill(value / total)};
  };
  const drawn = rows.slice(0, TOP).map((row) => bar(row.short_name, [row], ACCENT));
  if (rows.length > TOP) drawn.push(bar(formatCount(rows.length - TOP, "other"), rows.slice(TOP), MUTED));
  return figure("Top kernels by time", rows, {
    ...{...common, ...bars(drawn, "total kernel time", formatDuration)},
    caption:
      "Each kernel's launches, added up, without copies and memsets. In the table, a name opens to its full form."
  });
}

function sizesOf(params: string, of: string): string | null {
  const [x, y, z] = [..."xyz"].map((axis) => decodeParams(params)[`${of}_${axis}`]);
  return x === undefined ? null : [x, ...(z ? [y ?? 1, z] : y ? [y] : [])].join("×");
}

export function launchShapes(shown: Shown): HTMLElement {
  const shaped = shown.launch_shapes.filter(({ctas, threads}) => ctas ?? threads);
  const rows = shaped.map(({short_name, name, params, registers, smem_bytes, ...shape}) => ({
    ...{short_name, name, grid: sizesOf(params, "grid"), block: sizesOf(params, "block"), registers, smem_bytes},
    launches: shape.launches,
    median_duration_ns: shape.median_duration_ns,
    total_duration_ns: shape.total_duration_ns
  }));
  const has = (key: keyof (typeof rows)[number]): boolean => rows.some((row) => row[key] !== null);
  const rounded = shaped.some((shape) => shape.smem_margin_bytes > 0) ? " The file rounds shared memory." : "";
  return tableFigure("Launch shapes", rows, {
    ...fromTable(shown, "launch_shapes"),
    caption: `Each kernel by its grid and block, the most time first.${rounded}`,
    columns: {
      ...{short_name: KERNEL, grid: "grid", block: "block"},
      ...(has("registers") && {registers: "registers"}),
      ...(has("smem_bytes") && {smem_bytes: "shared (B)"}),
      launches: "launches",
      ...(has("median_duration_ns") && {median_duration_ns: timeColumn("median")}),
      ...(has("total_duration_ns") && {total_duration_ns: timeColumn("total")})
    },
    empty: "This file does not say with which grid and block its kernels were launched."
  });
}

function occupancyRows({info, launch_shapes}: Shown) {
  return launch_shapes.flatMap((shape) => {
    const found = residenceOf(shape, info);
    if (!found) return [];
    const {short_name, name, ctas, total_duration_ns} = shape;
    const {ctasPerSm, limitedBy, approximate, waves, nearlyEmptyTail} = found;
    return {
      ...{short_name, name, ctas, ctas_per_sm: ctasPerSm, approximate, total_duration_ns},
      limited_by: describeLimits(limitedBy) || "as the profiler reports",
      ...{waves: waves?.waves ?? null, last_wave_fill: waves?.lastWaveFill ?? null, fill: waves?.fill ?? null},
      nearly_empty: nearlyEmptyTail
    };
  });
}
type OccupancyRow = ReturnType<typeof occupancyRows>[number];

function whyNoOccupancy({info: {arch}, launch_shapes}: Shown): string {
  if (!launch_shapes.some(({threads, registers, smem_bytes}) => threads && registers && smem_bytes !== null)) {
    return "Occupancy needs each launch's block, registers and shared memory, and this file lacks some of them.";
  }
  if (arch === null) return "Occupancy needs the GPU's architecture, which is not known for this file.";
  return isArch(arch)
    ? `No launch in this file fits an SM of ${arch}.`
    : `The occupancy model has no limits for ${arch}.`;
}

/** The launches whose last wave is nearly empty, those with the most time in idle slots first. */
export function tailNotice(shown: Shown): HTMLElement | null {
  const idle = ({total_duration_ns, fill}: OccupancyRow): number => (total_duration_ns ?? 1) * (1 - (fill ?? 1));
  const tails = occupancyRows(shown)
    .filter((row) => row.nearly_empty)
    .sort((a, b) => idle(b) - idle(a));
  if (tails.length === 0) return null;
  const named = tails
    .slice(0, NAMED_TAILS)
    .map(
      ({short_name, ctas, waves, last_wave_fill}) =>
        html.fragment` <code>${short_name}</code> runs ${formatNumber(ctas ?? 0)} blocks in ${Math.ceil(waves ?? 0)} waves, and the last is ${formatFill(last_wave_fill ?? 0)} full.`
    );
  const more = tails.length > NAMED_TAILS ? `See all ${tails.length} such shapes` : "See the waves";
  return notice(
    "tail",
    "warning",
    html.fragment`A nearly empty last wave leaves most of the GPU idle.${named} <a href="#occupancy">${more}</a>.`
  );
}

export function occupancyTable(shown: Shown): HTMLElement {
  const {arch, sms} = shown.info;
  const lastWave = (fill: number, {nearly_empty}: OccupancyRow): Node | string =>
    nearly_empty ? html`<mark class="tail">nearly empty: ${formatFill(fill)}</mark>` : formatFill(fill);
  const waves = sms
    ? `A wave is as many blocks as the GPU holds at once. Fill is the share of its slots in use over all waves, if blocks take equal time. A last wave is marked where it follows a full one, is at most ${formatFill(NEARLY_EMPTY)} full, and brings the fill under ${formatFill(POOR_FILL)}.`
    : "Waves need the GPU's SM count, which is not known for this file.";
  return tableFigure("Occupancy limit and wave fill", occupancyRows(shown), {
    id: "occupancy",
    caption: `Blocks per SM are the profiler's where it gives them, and the occupancy model's elsewhere. ${waves}`,
    sources: [importedSource(shown), modelledSource([arch, sms && `${sms} SMs`].filter(Boolean).join(", ") || null)],
    columns: {
      ...{short_name: KERNEL, ctas: "blocks"},
      ctas_per_sm: {
        label: "blocks per SM",
        format: (count: number, row: OccupancyRow) => `${row.approximate ? "about " : ""}${count}`
      },
      ...(sms && {
        waves: "waves",
        last_wave_fill: {label: "last wave", format: lastWave},
        fill: {label: "fill", format: formatFill}
      }),
      limited_by: "limited by"
    },
    sql: shown.info.run_id ? undefined : "",
    empty: whyNoOccupancy(shown)
  });
}
