"""Stands in for large modules that the app leaves out. A library imports each, for work that we never ask of it.

PyInstaller runs this before `entry.py`.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MODULES = (
    "PySide6.QtOpenGL",  # for pyqtgraph's OpenGL plots
    "PySide6.QtOpenGLWidgets",
    "scipy.optimize._highspy",  # for SciPy's linear programming
    "scipy.signal",  # for scikit-image's subdivide_polygon
)


class AbsentModule(ModuleType):
    def __getattr__(self, name: str) -> type:
        """Returns a class, which can be imported and derived from, but not called."""
        if name.startswith("__"):
            raise AttributeError(name)

        def refuse(*_: object, **__: object) -> None:
            raise ImportError(f"{self.__name__} is not in the self-contained app. Install Beastwright with pip for it.")

        return type(name, (), {"__new__": refuse})


class AbsentModuleImporter(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        absent = any(f"{name}.".startswith(f"{module}.") for module in MODULES)
        return ModuleSpec(name, self, is_package=True) if absent else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return AbsentModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is no code to run."""


if __name__ == "__main__":
    sys.meta_path.insert(0, AbsentModuleImporter())
