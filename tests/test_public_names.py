"""The public functions are what they seem, and the scripts beside the packages still load."""

import inspect
import pickle
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import benchmarks
import ctxjev_core
from ctxjev_core import Compactor, compact_messages

FUNCTIONS = [name for name in ctxjev_core.__all__ if name.islower()]
# These need the packages of another environment, so their own nox sessions import them.
NEED_EXTRAS = {"estimator_fit", "loop_cost"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_reports_its_own_name_and_can_be_pickled(name):
    function = getattr(ctxjev_core, name)

    assert function.__name__ == name
    assert "Work" not in str(inspect.signature(function).return_annotation)
    assert pickle.loads(pickle.dumps(function)) is function


def test_a_mistyped_option_is_blamed_on_the_function_that_was_called():
    with pytest.raises(TypeError, match=r"^compact_messages\(\)"):
        compact_messages([], kep=0.2)
    assert Compactor.aapply.__qualname__ == "Compactor.aapply"


def test_type_checkers_see_the_same_names():
    stub = Path(ctxjev_core.__file__).with_suffix(".pyi").read_text()

    assert sorted(re.findall(r" as (\w+)", stub)) == ctxjev_core.__all__


def test_the_benchmarks_load():
    names = {module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - NEED_EXTRAS

    assert all(import_module(f"benchmarks.{name}").__doc__ for name in names)
