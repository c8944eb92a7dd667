"""The objects of an FBX file, and the connections between them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from beastwright.core.vectors import Floats
from beastwright.rig.exporters.fbx.records import Long, Record, Value, doubles, fields, properties

ROOT = Long(0)
CENTIMETRES = 100.0  # in a metre
_FIRST_ID = 1_000_000
_CLASSES = {
    "AnimationStack": "AnimStack", "AnimationLayer": "AnimLayer", "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}  # fmt: skip
_SUBDEFORMERS = ("Cluster", "BlendShapeChannel")
_CHILDREN_SCALE = 1  # A model inherits its parent's scale as a matrix would give it.


class FbxScene:
    def __init__(self) -> None:
        self._objects: list[Record] = []
        self._connections: list[Record] = []

    def add(self, kind: str, name: str, subtype: str, children: Iterable[Record] = (), to: Long | None = None) -> Long:
        """Add an object, connected to another if one is given, and return its id."""
        own, family = Long(_FIRST_ID + len(self._objects)), "SubDeformer" if subtype in _SUBDEFORMERS else kind
        title = "\x00\x01".join((name.replace("\x00", "").replace("::", "_"), _CLASSES.get(kind, family)))
        self._objects.append(Record(kind, (own, title, subtype), list(children)))
        if to is not None:
            self.connect(own, to)
        return own

    def add_model(self, name: str, subtype: str, parent: Long, *rows: Sequence[Value]) -> Long:
        """`rows` are its properties."""
        always = (
            ("InheritType", "enum", "", "", _CHILDREN_SCALE),
            ("DefaultAttributeIndex", "int", "Integer", "", 0),
        )
        children = [*fields(Version=232), properties(*always, *rows), *fields(Shading=True, Culling="CullingOff")]
        return self.add("Model", name, subtype, children, parent)

    def connect(self, child: Long, parent: Long, parents_property: str | None = None) -> None:
        values = ("OP", child, parent, parents_property) if parents_property else ("OO", child, parent)
        self._connections.append(Record("C", values))

    def records(self) -> list[Record]:
        counts = Counter(["GlobalSettings", *(each.name for each in self._objects)])
        types = (Record("ObjectType", (name,), fields(Count=count)) for name, count in counts.items())
        return [
            Record("Definitions", (), [*fields(Version=100, Count=counts.total()), *types]),
            Record("Objects", (), self._objects),
            Record("Connections", (), self._connections),
        ]


def animatable(name: str, vector: Floats) -> tuple[Value, ...]:
    """Return the property `Lcl Translation`, `Lcl Rotation` or `Lcl Scaling`."""
    return name, name, "", "A", *map(float, vector)


def matrix(values: Floats) -> Value:
    return doubles(values.T)
