"""One folder for each tab. Its `view.py` is imported when the tab is first opened."""

from importlib import import_module

from pdfe_app.tabs.base import View

# In the order of the tabs; a line for each, as "title": "folder.view.Class".
TABS = {
    "Grid & strips": "grid.view.GridView",
    "Density": "density.view.DensityView",
    "Classify": "classify.view.ClassifyView",
    "Filters": "filters.view.FiltersView",
    "Redshift": "redshift.view.RedshiftView",
    "Objects": "objects.view.ObjectsView",
    "Errors": "errors.view.ErrorsView",
    "Learn": "learn.view.LearnView",
    "Lab": "lab.view.LabView",
    "Catalogue": "catalogue.view.CatalogueView",
}

for _path in TABS.values():  # a folder's `__init__.py` defines the tab's own kinds of `Element`
    import_module(f"{__name__}.{_path.partition('.')[0]}")


def view_class(tab: str) -> type[View]:
    module, _, name = TABS[tab].rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
