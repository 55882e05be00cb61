"""What a plain install has is enough: the test environment's further libraries hide nothing."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import rarefault
from rarefault.comparison.running import LIBRARIES

ROOT = Path(__file__).parents[1]


def plain(name):
    return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")


PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = {"rarefault", *map(plain, PROJECT["dependencies"])}


@pytest.mark.slow
def test_the_source_imports_only_declared_libraries():
    source = "\n".join(file.read_text(encoding="utf-8") for file in ROOT.glob("src/**/*.py"))
    found = re.findall(r"^ *(?:import (\w+)[\w. ]*$|from (\w+)[\w.]* import )", source, re.M)
    modules = set(map("".join, found)) - sys.stdlib_module_names - {"rarefault"}
    owners = packages_distributions()
    assert "numpy" in modules
    assert not [name for name in modules if not DECLARED & set(map(plain, owners[name]))]


def test_compare_asks_only_for_the_versions_of_declared_libraries():
    assert set(LIBRARIES) <= DECLARED


def test_the_command_gives_the_version(cli):
    assert cli("--version").out == f"rarefault {rarefault.__version__}\n"
