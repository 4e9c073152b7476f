"""Schemathesis tries every operation in the OpenAPI schema, with good and bad input."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from hearts_ladder.hosting import accounts
from hearts_ladder.web import api
from simulated_site import Hosted

CHECKS = [
    *(not_a_server_error, status_code_conformance),
    *(content_type_conformance, response_schema_conformance),
]
KNOWN = {"bot": 4, "match": 1, "submission": 1, "version": 1}
OPERATIONS = [(*route.methods, route.path) for route in (*api.public.routes, *api.private.routes)]


@pytest.fixture(scope="module")
def entered(tmp_path_factory):
    hosted = Hosted(tmp_path_factory.mktemp("api") / "ladder.db")
    hosted.write(accounts.new_join_code)
    token = hosted.invite("owner")
    hosted.enter(token, "mine")
    hosted.play()
    yield hosted, schemathesis.openapi.from_asgi("/api/v1/openapi.json", hosted.app), token
    hosted.database.close()


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_no_request_breaks_the_server_or_its_schema(entered, method, path):
    hosted, schema, token = entered
    operation = schema[path][method]
    statuses, modes = [], [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

    def send(case):
        hosted.now += 3600  # past every rate limit, so that requests get further than that
        used = hosted.invite(str(hosted.now)) if path.endswith("token") else token
        answer = case.call(headers={"Authorization": f"Bearer {used}"})
        case.validate_response(answer, checks=CHECKS)
        statuses.append(answer.status_code)

    # Drawn numbers seldom name anything, so each operation is also tried on some that do.
    if known := {name: number for name, number in KNOWN.items() if f"{{{name}}}" in path}:
        send(operation.Case(path_parameters=known))
        assert statuses == [200]

    takes_input = "{" in path or path.endswith(("join", "matches")) or operation.body
    examples = settings(max_examples=12 if takes_input else 1, suppress_health_check=[*HealthCheck])
    examples(given(strategies.one_of(modes if takes_input else modes[:1]))(send))()
