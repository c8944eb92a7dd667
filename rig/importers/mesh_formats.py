"""The endings of the files that a mesh is read from. The window imports this when it starts, so it loads no reader."""

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
MESH_SUFFIXES = (".obj", ".glb", ".gltf", ".fbx", *USD_SUFFIXES, ".stl", ".ply")
MESH_FORMATS = "OBJ, glTF, GLB, FBX, USD, STL or PLY"
