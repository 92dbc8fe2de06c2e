"""The saved form of what a model knows about a catalogue's columns."""

from pdfe.photometry.variables import Variables
from pdfe.storage.schema import DictOf, ListOf, Maybe, Record, Row
from pdfe.storage.values import Flag, Label, Number

_NAMES = ListOf(Label(), tuple)
_BOUND = Maybe(Number(finite=False))

VARIABLES = Record(Variables, {"columns": _NAMES, "colours": Flag(), "errors": Maybe(_NAMES)})
CUTS = DictOf(Label(), Row(_BOUND, _BOUND))
