"""The proxy's figures, from the saved results of its two benchmarks."""

from benchmarks.saved import load
from scripts.docs.figures import table


def proxy() -> str:
    latency, run = load("proxy_latency"), load("proxy_load")
    header = ("Added to the first byte, at 100,000 tokens", "ctxjev", "headroom-ai's proxy")
    rows = (
        (f"Median, {case['case']}", *(f"{ms:.1f} ms" for ms in case["medianMs"].values()))
        for case in latency["cases"]
    )
    settled = run["megabytesBeforeRestart"][5:] + run["megabytesAfterRestart"][5:]
    return (
        f"{table(header, rows)}\n\n"
        f"With {run['conversations']} streaming conversations at once for {run['minutes']:.0f} "
        f"minutes and a restart halfway, {run['errors']} of {run['requests']:,} requests failed. "
        f"With a trigger of {run['triggerTokens']:,} and `--memory-mb {run['memoryMb']}`, each "
        f"process took {min(settled)} to {max(settled)} MB over the second half of its life. "
        f"Both are from {run['machine']['cores']} cores, by "
        "`nox -s bench -- proxy_latency CORPUS` and `nox -s bench -- proxy_load`."
    )


PARTS = {"proxy": proxy}
