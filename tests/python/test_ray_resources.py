"""What jetpeg.ray's stages ask Ray for."""

import sys
from types import SimpleNamespace

import jetpeg.ray
import pytest

pytestmark = pytest.mark.parametrize("stage", [jetpeg.ray.decode, jetpeg.ray.thumbnail])


class Asked:
    def map_batches(self, stage, **options):
        return options


@pytest.mark.parametrize(
    ("name", "given", "asked"),
    [
        ("cpu", {}, None),
        ("auto", {}, None),
        ("cuda", {}, 1),
        ("cuda:0", {"num_cpus": 4, "num_gpus": None}, 1),
        ("cuda:1", {}, None),
        ("cuda", {"num_gpus": 0.25}, 0.25),
        ("cuda:1", {"num_gpus": 2}, 2),
        ("opencl", {"num_gpus": 0}, 0),
    ],
)
def test_a_stage_on_a_gpu_asks_for_one_unless_told(stage, name, given, asked):
    assert stage(Asked(), device=name, ray_options=given).get("num_gpus") == asked


def test_a_card_that_ray_would_hide_is_refused(stage):
    with pytest.raises(ValueError, match="num_gpus=1 has no cuda:1"):
        stage(Asked(), device="cuda:1", ray_options={"num_gpus": 1})


@pytest.mark.parametrize(("resources", "asked"), [({"CPU": 8}, None), ({"GPU": 2}, 1)])
def test_opencl_asks_for_a_gpu_only_where_there_is_one(stage, resources, asked, monkeypatch):
    ray = SimpleNamespace(is_initialized=lambda: True, cluster_resources=lambda: resources)
    monkeypatch.setitem(sys.modules, "ray", ray)
    assert stage(Asked(), device="cl:1").get("num_gpus") == asked
