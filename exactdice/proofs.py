"""In a plain checkout, stand in for proofs/, which installing puts here as a package."""

import importlib.util
import os
import sys

_spec = importlib.util.spec_from_file_location(
    __name__, os.path.join(os.path.dirname(__file__), os.pardir, "proofs", "__init__.py")
)
if _spec is None or _spec.loader is None:
    raise ImportError("the folder proofs/ is missing from this checkout")
sys.modules[__name__] = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
