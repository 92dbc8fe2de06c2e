"""From version 1's description of a model to version 2's. The arrays stay as they are.

Version 1 wrote each object as its class's name and attributes. Those names are only data here, and whatever
comes out is checked like any version 2 file.
"""

from typing import Any

from pdfe.storage.values import Arrays, Number, require

# For each estimator: its type in version 2, and its fitted attributes less their underscore.
_ESTIMATORS = {
    "MaxEntDensity": ("maximum entropy", "curve n_terms confidence"),
    "AdaptiveProduct": ("adaptive product", "chains marginals"),
    "ProductArray": ("product array", "chains marginals grid_lines"),
    "SilvermanKDE": ("kernel density", "centres bandwidths"),
    "EDR": ("deconvolution", "iterations units h n_kernels choices"),
    "DensityClassifier": (
        "classifier",
        "classes class_counts target densities shares members threshold held_out_auc held_out_j",
    ),
}
_FLAGS = ("colours", "refit", "per_object")  # version 1 kept whatever true or false value it was given


def migrate(model: Any, arrays: Arrays) -> Any:
    """Version 2's description of the model that version 1 described."""
    return _value(model, arrays, inline=False)


def _value(node: Any, arrays: Arrays, inline: bool) -> Any:
    """With `inline`, arrays become lists: a setting such as `order` could be given as either."""
    match node:
        case [*items] | {"tuple": [*items]} | {"objects": [*items]}:
            return [_value(item, arrays, inline) for item in items]
        case {"float": text}:
            return text
        case {"scalar": name}:
            return Number().write(arrays[name], arrays)
        case {"array": name}:
            return arrays[name].tolist() if inline else name
        case {"keys": keys, "values": values}:
            return _value([list(pair) for pair in zip(keys, values, strict=True)], arrays, inline)
        case {"state": _}:
            return _estimator(node, arrays, fitted=not inline)
        case {"fields": fields}:
            return _fields(fields, arrays, inline)
    return node


def _fields(fields: dict[str, Any], arrays: Arrays, inline: bool) -> dict[str, Any]:
    values = {key: _value(item, arrays, inline) for key, item in fields.items()}
    return {key: bool(value) if key in _FLAGS else value for key, value in values.items()}


def _estimator(node: dict[str, Any], arrays: Arrays, fitted: bool) -> dict[str, Any]:
    require(node["class"] in _ESTIMATORS, f"{node['class']!r} is no estimator")
    name, attributes = _ESTIMATORS[node["class"]]
    settings = _fields(node["fields"], arrays, inline=True)
    if not fitted:  # the classifier's `density`, of which only the settings count
        return {"type": name, **settings}
    keys = {"n_features_in_": "width", "feature_names_in_": "columns"}
    keys |= {f"{key}_": key for key in attributes.split()}
    state = {keys[attribute]: item for attribute, item in node["state"].items() if attribute in keys}
    return {"type": name, "settings": settings, "fitted": _fields(state, arrays, inline=False)}
