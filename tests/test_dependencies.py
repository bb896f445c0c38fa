"""pyproject.toml declares what the code imports, in the right extra, and nothing else.

Most extras are loaded by name through `import_extra`, which tools such as deptry do not see.
"""

import ast
import re
import sys
import tomllib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PRODUCT = ("babygen_eval", "judges", "tasks")
NOT_DISTRIBUTED = {*sys.stdlib_module_names, "babygen_eval", "benchmarks", "tests"}
DISTRIBUTIONS = {  # Where the module's name does not tell.
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "google.auth": "google-auth",
    "google.genai": "google-genai",
    "google.oauth2": "google-auth",
    "grpc": "grpcio",
    "markdown_it": "markdown-it-py",
    "skimage": "scikit-image",
}
USED_WITHOUT_IMPORT = {"rapidocr", "lpips", "accelerate"}  # Two wheels hold weights; diffusers offloads with the third.


def names(requirements):
    return {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}


CORE = names(PROJECT["dependencies"])
EXTRAS = {extra: names(requirements) for extra, requirements in PROJECT["optional-dependencies"].items()}
DEVELOPMENT = EXTRAS.pop("dev")
DECLARED = CORE.union(*EXTRAS.values())


def imports(source):
    """Each imported module, with the extra that the code tells users to install for it."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(aliases):
                yield from ((alias.name, None) for alias in aliases)
            case ast.ImportFrom(module, level=0):
                yield module, None
            case ast.Call(ast.Name("import_extra"), [ast.Constant(module), ast.Constant(extra)]):
                yield module, extra


@cache
def needs(*folders):
    """The distribution and extra of each import from outside the project and the standard library."""
    found = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for module, extra in imports(path.read_text("utf-8")):
            top = ".".join(module.split(".")[: 2 if module.startswith("google.") else 1])
            if top not in NOT_DISTRIBUTED:
                found.add((DISTRIBUTIONS.get(top, top.replace("_", "-")), extra))
    return found


def test_the_product_imports_all_that_is_declared_and_nothing_else():
    assert {name for name, _ in needs(*PRODUCT)} | USED_WITHOUT_IMPORT == DECLARED


def test_the_extra_that_a_message_names_installs_the_module():
    named = {(name, extra) for name, extra in needs(*PRODUCT) if extra}
    assert {(name, extra) for name, extra in named if name not in EXTRAS[extra]} == set()
    assert {extra for _, extra in named} == EXTRAS.keys()


def test_the_tests_and_benchmarks_import_only_what_is_declared():
    with_diffusers = {"safetensors", "tokenizers"}  # For building tiny pipelines, in tests that need that extra.
    assert {name for name, _ in needs("tests", "benchmarks")} - DECLARED - DEVELOPMENT - with_diffusers == set()
