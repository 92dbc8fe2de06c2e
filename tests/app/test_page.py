import asyncio
import gc
import weakref

import pytest
from bokeh.document import Document
from panel.io.state import set_curdoc

from pdfe_app.server.session import session_page
from pdfe_app.state import Store
from pdfe_app.tabs import TABS, view_class


def test_a_session_that_never_sends_its_html_names_no_outside_address():
    async def open_session():
        with set_curdoc(document := Document()):
            session_page().frame.server_doc(document)
        return str(document.to_json())

    sent = asyncio.run(open_session())
    assert "Grid & strips" in sent and "https://" not in sent and "http://" not in sent


def test_nothing_global_keeps_a_closed_tab_alive(explore):
    store = weakref.ref(explore().store)
    gc.collect()
    assert store() is None


@pytest.mark.parametrize("tab", TABS)
def test_every_tab_can_be_sent_to_a_browser(read, tab):
    assert view_class(tab)(Store(read())).panel.get_root().references()
