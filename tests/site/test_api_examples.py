import pytest

from episodes.protocols.environments import ENVIRONMENTS

FIRST = ["/reset", "/step", "/api/v1/batch/reset"]


@pytest.mark.parametrize("base", ["", *(f"/envs/{name}" for name in ENVIRONMENTS)])
@pytest.mark.slow
def test_every_json_body_has_an_example_that_works(site, reader_token, base):
    with site.client(reader_token) as client:
        paths = client.get(f"{base}/openapi.json").json()["paths"]
        for path in dict.fromkeys([*(path for path in FIRST if path in paths), *paths]):
            operation = paths[path].get("post", {})
            body = operation.get("requestBody", {}).get("content", {}).get("application/json")
            if body and "{id}" not in path:
                names = {p["name"]: p.get("example") for p in operation.get("parameters", ())}
                reply = client.post(base + path.format(**names), json=body["example"])
                assert reply.is_success and '"error":{' not in reply.text, (path, reply.text)


@pytest.fixture(scope="module")
def reader_token(site):
    return site.token("reader-of-docs")
