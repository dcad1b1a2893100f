import gc
import os
import sys

if sys.argv[1:] == ["probe"]:  # the mod, looking for an interpreter
    sys.exit(sys.version_info < (3, 9))

gc.disable()  # collecting would only walk the history again and again, in a short-lived process

from ctxjev_plugin.bytecode import CachingFinder  # noqa: E402

sys.meta_path.insert(0, CachingFinder(sys.path[0]))

from ctxjev_plugin.main import main  # noqa: E402

main()
sys.stdout.flush()
os._exit(0)  # nor is it worth freeing the history object by object
