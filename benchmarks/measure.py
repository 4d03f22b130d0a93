"""Timing, and the tables that the benchmarks print."""

import os
import platform
import statistics
import time
from pathlib import Path


def timed(work, item):
    started = time.perf_counter()
    work(item)
    return (time.perf_counter() - started) * 1000


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def verdict(met):
    return "met" if met else "**missed**"


def hardware():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(names, platform.machine())
    return f"{os.cpu_count()} cores of {processor}, Python {platform.python_version()}"
