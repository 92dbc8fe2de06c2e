"""The server on 127.0.0.1, asked under other names as a tunnel, a proxy or another site would ask it."""

import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from bokeh.util.token import generate_jwt_token

from benchmarks.driver import running_server

SERVE = [
    sys.executable,
    "-m",
    "pdfe_app.cli",
    "serve",
    "--no-browser",
    "--allow-host",
    "lab.example",
    "--port",
]


@pytest.fixture(scope="module")
def status():
    with running_server(command=SERVE) as server:

        def ask(path, headers):
            connection = HTTPConnection("127.0.0.1", urlsplit(server.url).port, timeout=180)
            connection.request("GET", path, headers=headers)
            answer = connection.getresponse().status
            connection.close()
            return answer

        yield ask


def handshake(host, origin):
    return {
        "Host": host,
        "Origin": origin,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "c2l4dGVlbiBieXRlcyAhIQ==",
        "Sec-WebSocket-Protocol": f"bokeh, {generate_jwt_token('session')}",
    }


@pytest.mark.parametrize("host", ["localhost:9999", "127.0.0.1:8022", "[::1]:8022", "lab.example"])
def test_a_tunnel_from_any_local_port_and_a_named_proxy_get_in(status, host):
    assert status("/ws", handshake(host, f"http://{host}")) == 101


def test_the_page_is_served_through_a_tunnel(status):
    assert status("/", {"Host": "localhost:9999"}) == 200


@pytest.mark.parametrize("host", ["other.example:5006", "localhost.other.example"])
def test_another_name_for_this_computer_gets_no_page_and_no_session(status, host):
    assert status("/", {"Host": host}) == status("/ws", handshake(host, f"http://{host}")) == 403


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:1"])
def test_another_site_cannot_open_the_websocket(status, origin):
    assert status("/ws", handshake("localhost:9999", origin)) == 403
