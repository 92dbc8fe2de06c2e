"""The saved form of what a model knows about a catalogue's columns."""

from pdfe.photometry.bands import Band
from pdfe.photometry.variables import Variables
from pdfe.storage.schema import DictOf, Field, ListOf, Maybe, Record, Row
from pdfe.storage.values import Flag, Label, Number, Text

_NAMES = ListOf(Label(), tuple)
_BOUND = Maybe(Number(finite=False))
_MAGNITUDE = Number(-200, 200)

_BAND = Record(
    Band,
    {
        "column": Text(),
        "name": Text(),
        "errors": Maybe(Text()),
        "extinction": Maybe(Text()),
        "is_dereddened": Flag(),
        "keeps_extinction": Flag(),
        "is_flux": Flag(),
        "zero_point": Maybe(_MAGNITUDE),
        "zero_is_real": Flag(),
        "offset": _MAGNITUDE,
        "softening": Maybe(_MAGNITUDE),
        "least_signal": Number(0),
        "is_absent": Flag(),
    },
)
VARIABLES = Record(
    Variables,
    {
        "columns": _NAMES,
        "colours": Flag(),
        "errors": Maybe(_NAMES),
        "bands": Field(Maybe(ListOf(_BAND, tuple)), optional=True),
    },
)
CUTS = DictOf(Label(), Row(_BOUND, _BOUND))
