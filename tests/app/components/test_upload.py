from base64 import b64encode

import numpy as np

from pdfe_app.components.upload import Upload


class Browser:
    """Answers an upload button's requests for chunks."""

    def __init__(self):
        self.requests, self.received, self.refused = [], [], []
        self.button = Upload("Upload", self.received.append, self.refused.append)
        self.button.send = self.requests.append

    def choose(self, *files):
        self.contents = [content for _, content in files]
        self.button.receive({"files": [{"name": name, "size": len(content)} for name, content in files]})

    def answer(self, request):
        chunk = self.contents[request["file"]][request["start"] : request["stop"]]
        self.button.receive({"request": request["request"], "chunk": b64encode(chunk).decode()})

    def finish(self):
        while self.requests:
            self.answer(self.requests.pop(0))


def test_files_arrive_whole_under_their_bare_names():
    browser, large = Browser(), np.random.default_rng(0).bytes(9_000_001)
    browser.choose(("a.csv", large), ("..\\a.csv", b""), ("../b.csv", b"b"))
    browser.finish()
    (files,) = browser.received
    assert [(path.name, path.read_bytes()) for path in files.paths] == [
        ("a.csv", large),
        ("a.csv", b""),
        ("b.csv", b"b"),
    ]
    assert browser.button.progress is None


def test_a_second_choice_replaces_one_that_is_on_its_way():
    browser = Browser()
    browser.choose(("old.csv", b"old"))
    browser.choose(("new.csv", b"new"))
    browser.button.receive({"request": browser.requests.pop(0)["request"], "chunk": "b2xk"})
    browser.finish()
    assert [path.read_bytes() for files in browser.received for path in files.paths] == [b"new"]


def test_a_file_that_the_browser_cannot_read_is_not_passed_on():
    browser = Browser()
    browser.choose(("gone.csv", b"abc"))
    browser.button.receive({"request": browser.requests[0]["request"], "chunk": None})
    assert (browser.received, browser.refused) == ([], ["The browser could not read the file."])
