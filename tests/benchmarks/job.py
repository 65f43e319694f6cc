"""Run one job in this fresh process, so that every cache is cold, and print its figures."""

import hashlib
import importlib
import json
import resource
import sys
import time
from fractions import Fraction


def main(name, arguments):
    module, _, function = name.partition(".")
    work = getattr(importlib.import_module(f"tests.benchmarks.{module}"), function)(*arguments)
    began = time.perf_counter()
    value = work()
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    text = (
        f"{value.numerator:x}/{value.denominator:x}" if isinstance(value, Fraction) else str(value)
    )
    print(json.dumps([seconds, peak / 1e6, hashlib.sha256(text.encode()).hexdigest()]))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
