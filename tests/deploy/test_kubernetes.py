import os
import re
import subprocess

import kubernetes_validate
import pytest
import typer.main
import yaml
from fastapi.testclient import TestClient

from eupas.app.api import create_app
from eupas.app.service import open_service
from eupas.app.settings import ServiceSettings
from eupas.cli import cli
from tests import needs

FOLDER = needs.ROOT / "deploy" / "kubernetes"
SECRET = {"api-key": "0a1b", "redis-password": "2c3d"}


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def resources(variant):
    text = subprocess.check_output([needs.program("kustomize"), "build", FOLDER / variant])
    found = [*yaml.safe_load_all(text), yaml.safe_load((FOLDER / "upload.yaml").read_bytes())]
    return {(each["kind"], each["metadata"]["name"]): each for each in found}


@pytest.fixture(scope="module")
def pods(resources):
    found = {}
    for (_, name), resource in resources.items():
        spec = resource["spec"]
        for key in ("jobTemplate", "template"):
            spec = spec[key]["spec"] if key in spec else spec
        if "containers" in spec:
            found[name] = spec
    assert set(found) == {"api", "worker", "redis", "retrain", "upload"}
    return found


def containers(pod):
    return [*pod.get("initContainers", []), *pod["containers"]]


def environment(container):
    """As the kubelet makes it: `$(NAME)` may refer only to an earlier variable."""
    found = {}
    for variable in container.get("env", []):
        match variable:
            case {"value": text}:
                value = re.sub(r"\$\((\w+)\)", lambda name: found[name[1]], text)
            case {"valueFrom": {"secretKeyRef": {"name": "eupas", "key": key}}}:
                value = SECRET[key]
            case _:
                assert "resourceFieldRef" in variable["valueFrom"]
                value = "2"
        found[variable["name"]] = value
    return found


@pytest.mark.parametrize("version", ["1.27", "1.37"])
def test_the_published_schemas_accept_them(resources, version):
    for resource in resources.values():
        assert kubernetes_validate.validate(resource, version, strict=True) == version


def test_eupas_accepts_every_command_and_setting(pods, variant, monkeypatch):
    commands, options, settings = typer.main.get_command(cli).commands, {}, {}
    known = {f"EUPAS_{name.upper()}" for name in ServiceSettings.model_fields}
    for container in (each for pod in pods.values() for each in containers(pod)):
        match container["command"]:
            case ["eupas", name, *arguments]:
                options[name] = commands[name].make_context(name, arguments).params
                variables = environment(container)
                assert {each for each in variables if each.startswith("EUPAS_")} <= known
                with monkeypatch.context() as patch:
                    patch.setattr(os, "environ", variables)
                    settings[name] = ServiceSettings.load()
                on_gpu = variant == "gpu" and name in ("train", "worker")
                assert (options[name].get("device") == "cuda") == on_gpu
                assert ("nvidia.com/gpu" in container["resources"]["limits"]) == on_gpu
                assert container["image"].endswith("cuda" if on_gpu else "cpu")
    assert set(options) == {"build", "train", "serve", "worker"}
    assert settings["serve"].api_key.get_secret_value() == SECRET["api-key"]
    for name in ("serve", "worker"):
        assert settings[name].redis_url.get_secret_value() == "redis://:2c3d@redis:6379"


def test_the_probes_are_answered_without_the_key(pods, checkpoint_dir):
    (container,) = pods["api"]["containers"]
    settings = ServiceSettings.load(host="0.0.0.0", api_key=SECRET["api-key"], worker=False)
    assert container["ports"] == [{"name": "http", "containerPort": settings.port}]
    with open_service([checkpoint_dir], settings) as service:
        http = TestClient(create_app(service))
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert http.get(container[probe]["httpGet"]["path"]).status_code == 200


def test_pods_are_confined_and_no_service_sets_their_variables(pods):
    for pod in pods.values():
        assert pod["enableServiceLinks"] is False
        assert pod["securityContext"]["runAsNonRoot"] and pod["securityContext"]["runAsUser"]
        for container in containers(pod):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["limits"]["memory"]


def test_only_one_training_at_a_time_writes_the_checkpoint(resources, pods):
    assert resources["CronJob", "retrain"]["spec"]["concurrencyPolicy"] == "Forbid"
    writers = [
        container["command"][1]
        for pod in pods.values()
        for container in containers(pod)
        for mount in container["volumeMounts"]
        if mount["name"] == "checkpoint" and not mount.get("readOnly")
    ]
    assert writers == ["train"]
