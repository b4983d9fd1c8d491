import socket

import httpx
import pytest

from kaiki.web import server

BODY = b"{}\nx,y\n1,2\n2,4\n3,7\n"


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


def test_it_listens_on_loopback_and_answers_its_own_page(client, address):
    assert address.startswith("http://127.0.0.1:")
    response = client.post("/reply", content=BODY, headers={"Origin": address.rstrip("/")})
    assert response.json()["sheet"]["summary"] == "3 rows, 2 columns"
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.test"}, 400),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1"}, 403),
    ],
)
def test_another_host_or_origin_is_refused(client, headers, status):
    assert client.post("/reply", content=BODY, headers=headers).status_code == status


@pytest.mark.parametrize("path", ["/", "/plotly.js", "/static/main.js", "/absent"])
def test_every_response_has_the_policy(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe-inline" not in policy and "unsafe-eval" not in policy


def test_only_the_static_folder_is_served(client):
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("body", [b"", b"[]\n", b'{"model": {"x": -1}}\n', b'{"name": "\xff"}\n'])
def test_a_malformed_request_gets_a_sentence(client, body):
    response = client.post("/reply", content=body)
    assert response.status_code == 400
    assert "can't be understood" in response.json()["error"]


def test_too_much_data_is_refused_before_it_is_sent(client):
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(
            b"POST /reply HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 999999999\r\n\r\n"
        )
        response = connection.makefile("rb").read()
    assert b" 413 " in response and b"kaiki fit FILE" in response


def test_a_busy_port_gets_another_or_a_message(run, monkeypatch):
    with server.listen(0) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} can't be used" in run("serve", "--no-browser", "--port", port, code=1).stderr
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as other:
            assert other.getsockname()[1] != port
