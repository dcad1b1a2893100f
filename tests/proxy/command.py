"""`ctxjev serve` as a process."""

import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

CTXJEV = shutil.which("ctxjev", path=Path(sys.executable).parent)


@contextmanager
def served(*options, ctxjev=(CTXJEV,), **process_options):
    """The process, with its `url`, and the `log` that it writes from then on."""
    command = [*ctxjev, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **process_options) as process:
        process.log = []
        for line in process.stderr:
            if found := re.search(r"listening on (\S+)", line):
                break
            process.log.append(line)
        else:
            raise AssertionError("".join(process.log))
        process.url = found[1]
        reader = threading.Thread(target=process.log.extend, args=[process.stderr])
        reader.start()
        try:
            yield process
        finally:
            process.terminate()
            reader.join()
