from .notebook import explore as explore
