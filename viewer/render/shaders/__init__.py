"""GLSL 3.30 sources, as (vertex, fragment) pairs. A third source is a geometry shader."""
