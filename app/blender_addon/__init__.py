"""The Blender add-on. It runs inside Blender, and imports nothing else of Beastwright."""

bl_info = {
    "name": "Beastwright",
    "description": "Import creatures as quads on a control rig, and send sculpts back",
    "author": "Beastwright",
    "version": (0, 2, 0),
    "blender": (3, 4, 0),
    "location": "File > Import, and the Beastwright tab of the 3D view's sidebar",
    "category": "Import-Export",
}


def register() -> None:
    from . import control_rig, operators

    operators.register()
    control_rig.register()


def unregister() -> None:
    from . import control_rig, operators

    control_rig.unregister()
    operators.unregister()
