"""The fork server imports this, so that a test's workers start with the libraries loaded and share the run's builds."""

import beastwright.rig.binding.binding
import beastwright.rig.exporters.export
import beastwright.viewer.scene.build_model  # noqa: F401
from tests.support import build_cache, heap

heap.keep_freed_memory()
build_cache.install()
build_cache.archetypes()
