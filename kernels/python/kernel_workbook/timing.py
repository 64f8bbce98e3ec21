"""The CUDA harness's method: graphs of whole jobs over copies that outgrow L2, replayed in shuffled rounds."""

import math
import random
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any
from unittest.mock import patch

import torch

from .benchmark import BadInput, Result, describe
from .device import DEVICE, ON_GPU, describe_device
from .entry import Entry
from .nvml import UNWATCHED, open_nvml
from .plan import Plan, Record, note
from .problem import Problem
from .tensors import tensors_in

# About 100 µs. An idle GPU would record the first event at once, and the time to launch the graph would be counted.
HEAD_START_CYCLES = 200_000
MOST_COPIES = 4096


@cache
def l2_filler() -> torch.Tensor:
    """Reading it empties L2. A kernel that marks its reads evict-first would find there what the last variant left."""
    return torch.ones(2 * describe_device()["l2_bytes"] // 4, dtype=torch.float32, device=DEVICE)


def graph_timer(work: Callable[[], None]) -> Callable[[], float]:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()

    def time_ns() -> float:
        l2_filler().sum()
        torch.cuda._sleep(HEAD_START_CYCLES)
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        return start.elapsed_time(stop) * 1e6

    time_ns()
    return time_ns


def clock_timer(work: Callable[[], None]) -> Callable[[], float]:
    def time_ns() -> float:
        start = time.perf_counter_ns()
        work()
        return time.perf_counter_ns() - start

    return time_ns


class Series:
    """One job's rounds. A round is whole passes over the input copies, and lasts at least `min_ns`."""

    def __init__(self, entry: Entry, metric: str, copies: list[Any], min_ns: float) -> None:
        self.entry, self.metric, self.copies, self.passes = entry, metric, copies, 1
        self.samples: list[float] = []
        while True:
            try:
                self.time_ns = (graph_timer if ON_GPU else clock_timer)(self.work)
            except RuntimeError as error:  # PyTorch does not recover from a broken capture
                cause = error.__context__ or error
                raise BadInput(f"{entry.label} passed its check, and failed when it was repeated: {cause}") from error
            if (ns := self.time_ns()) >= min_ns:
                break
            self.passes = math.ceil(self.passes * 1.15 * min_ns / max(ns, 1))
        self.calls = self.passes * len(copies)

    def work(self) -> None:
        for inputs in self.copies * self.passes:
            self.entry(inputs)


def waits_for_gpu(entry: Entry) -> bool:
    """Such a variant would break a graph capture, and the process with it."""
    if not ON_GPU:
        return False
    inputs = entry.problem.copy()
    with (
        warnings.catch_warnings(record=True) as caught,
        patch("torch.cuda.synchronize", wraps=torch.cuda.synchronize) as synchronize,
    ):
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        entry(inputs)
        torch.cuda.set_sync_debug_mode("default")
    return synchronize.called or any("called a synchronizing" in str(warning.message) for warning in caught)


def facts_of(problem: Problem) -> dict[str, float]:
    flops, unique_bytes = problem.benchmark.flops, problem.benchmark.unique_bytes
    read = unique_bytes(**problem.shape) if unique_bytes else sum(t.nbytes for t in tensors_in(problem.inputs))
    return {"unique_bytes": float(read), **({"flops": float(flops(**problem.shape))} if flops else {})}


def most_copies(problem: Problem, sets: int) -> int:
    if not ON_GPU:
        return 2
    torch.cuda.empty_cache()
    held = sum(tensor.untyped_storage().nbytes() for tensor in tensors_in(problem.inputs))
    return max(2, min(MOST_COPIES, torch.cuda.mem_get_info()[0] // 2 // max(1, held * sets)))


def own_metrics(series: Series) -> Iterator[Record]:
    entry = series.entry
    for name, metric in entry.problem.benchmark.metrics.items():
        values = [float(metric.value(Result(entry.label, entry.params, ns, entry.error))) for ns in series.samples]
        if all(map(math.isfinite, values)):
            yield {**entry.measurement(name, values), "unit": metric.unit, "better": metric.better}
        else:
            yield entry.note(f"the metric {name} was not a finite number, and is left out.")


def time_rounds(problem: Problem, entries: Sequence[Entry], plan: Plan) -> Iterator[Record]:
    method, facts = plan["method"], facts_of(problem)
    # Each call takes the next copy, and what they read outgrows L2, so no call finds its inputs there.
    wanted = max(2, math.ceil(method["input_span_l2"] * describe_device()["l2_bytes"] / max(1, facts["unique_bytes"])))
    count = min(wanted, most_copies(problem, 1 + sum(entry.writes_inputs for entry in entries)))
    if count < wanted:
        yield note("Input copies", f"At {describe(problem.shape)}, {count} copies are too few to keep them out of L2.")
    shared = [problem.copy() for _ in range(count)]
    copies = {entry: [problem.copy() for _ in shared] if entry.writes_inputs else shared for entry in entries}

    # The first job is timed twice. How far it differs from itself is the run's noise floor.
    timed = [(entry, "duration") for entry in entries] + [(entries[0], "control_duration")]
    all_series = [Series(entry, metric, copies[entry], method["min_graph_us"] * 1e3) for entry, metric in timed]
    nvml = open_nvml() if ON_GPU else None
    if ON_GPU and not nvml:
        yield note("GPU state", "NVML could not be opened, so clocks and throttling were not watched.")
    order = random.Random(1 + plan["replicate"])
    for sample in range(method["rounds"]):
        for series in order.sample(all_series, len(all_series)):
            series.samples.append(series.time_ns() / series.calls)
        # Even with no readings: the workbook learns from these which jobs shared their rounds.
        yield {"type": "round", "params": problem.shape, "sample": sample, **(nvml.state() if nvml else UNWATCHED)}

    for series in all_series:
        yield series.entry.measurement(series.metric, series.samples)
        if series.metric == "duration":
            for fact, value in {"calls": series.calls, "input_copies": count, **facts}.items():
                yield series.entry.measurement(fact, [value])
            yield from own_metrics(series)
