"""A Hugging Face Space: a TLS proxy that we cannot configure, and a frame on another site."""

import httpx
import pytest

from tests.deployments.conftest import send_form
from tests.processes import prepared_site, services

HOST = "team-arena.hf.space"


@pytest.mark.slow
@pytest.mark.deployed
def test_a_space_can_be_framed_and_takes_forms_with_no_setting_of_ours(tmp_path):
    proxied = {"Host": HOST, "X-Forwarded-Proto": "https"}
    with (
        services() as settings,
        prepared_site(tmp_path, SPACE_HOST=HOST, **settings) as site,
        httpx.Client(base_url=site.url, headers=proxied, timeout=120) as http,
    ):
        home = http.get("/")
        assert "X-Frame-Options" not in home.headers
        assert home.headers["Content-Security-Policy"].endswith("ancestors https://huggingface.co")
        assert http.get("/metadata").json()["documentation_url"] == f"https://{HOST}/docs"
        fields = {"username": "ada", "email": "ada@example.org"}
        fields |= dict.fromkeys(["password1", "password2"], "nine boats at anchor")
        reply = send_form(http, "/accounts/signup", fields, f"https://{HOST}")
        [session] = (c for c in reply.headers.get_list("Set-Cookie") if c.startswith("sessionid"))
        assert "SameSite=None" in session and "Secure" in session
        assert httpx.get(site.url, timeout=120).status_code == 200


def test_by_default_no_site_may_frame_a_page(client, db):
    page = client.get("/accounts/login")
    assert page["X-Frame-Options"] == "DENY"
    assert page["Content-Security-Policy"].endswith("frame-ancestors 'none'")
