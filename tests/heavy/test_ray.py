"""On a real cluster of two nodes, both on this machine's loopback address."""

import os
import runpy
import signal
from pathlib import Path

import jetpeg
import jetpeg.ray
import numpy as np
import pytest
import ray
import ray.cluster_utils
from cli_support import cut_off, encode, put
from python_support import same

ROOT = Path(__file__).resolve().parents[2]
FILES = [encode((90, 60 + number), seed=number) for number in range(40)]
FILES[7], FILES[8], FILES[9] = b"junk", cut_off(), encode((90, 70), kind="PNG")


@pytest.fixture(scope="module", autouse=True)
def cluster():
    node = {"num_cpus": 2, "object_store_memory": 200 << 20}
    nodes = ray.cluster_utils.Cluster(
        initialize_head=True, head_node_args={**node, "include_dashboard": False}
    )
    nodes.add_node(**node, resources={"second": 2})
    ray.init(nodes.address)
    assert [found["NodeManagerAddress"] for found in ray.nodes()] == ["127.0.0.1"] * 2
    yield
    ray.shutdown()
    nodes.shutdown()


def rows():
    return ray.data.from_items(
        [{"id": number, "bytes": file} for number, file in enumerate(FILES)], override_num_blocks=5
    )


def by_id(dataset):
    return sorted(dataset.take_all(), key=lambda row: row["id"])


@pytest.mark.parametrize("options", [{}, {"size": (16, 12), "mean": 0.5, "format": "rgb_planar"}])
def test_a_bad_file_keeps_its_row(options):
    found = by_id(jetpeg.ray.decode(rows(), batch_size=4, **options))
    expected = jetpeg.decode_batch(FILES, errors="report", **options)
    assert [row["error"].partition(":")[0] for row in found] == [
        "not_jpeg" * (image is None) for image in expected
    ]
    assert found[8]["warning"] == "truncated"
    for row, image in zip(found, expected, strict=True):
        assert not np.any(row["image"]) if image is None else same(row["image"], image)


def test_wrong_options_fail_before_any_work():
    with pytest.raises(TypeError, match="did you mean"):
        jetpeg.ray.thumbnail(rows(), qualty=5)


def test_a_worker_that_dies_midway_loses_nothing():
    mark = Path("killed").absolute()

    def die_once(data):
        # Only the first attempt at a batch that is midway through the set gets here unmarked.
        if not mark.exists():
            mark.write_text(ray.get_runtime_context().get_node_id())
            os.kill(os.getpid(), signal.SIGKILL)
        return np.zeros((4, 4), np.uint8)

    on_second_node = {"resources": {"second": 1}}
    found = by_id(
        jetpeg.ray.thumbnail(
            rows(), size=(30, 30), batch_size=4, fallback=die_once, ray_options=on_second_node
        )
    )
    expected = jetpeg.thumbnail_batch(
        FILES, size=(30, 30), fallback=lambda data: np.zeros((4, 4), np.uint8)
    )
    assert [row["bytes"] for row in found] == list(expected)
    (second,) = [node for node in ray.nodes() if "second" in node["Resources"]]
    assert mark.read_text() == second["NodeID"]


def test_the_example_shrinks_a_folder():
    for number, file in enumerate(FILES):
        put(f"set/{number}.jpg", file)
    runpy.run_path(ROOT / "examples/shrink_on_ray.py")["shrink"](
        os.path.abspath("set"), os.path.abspath("small"), 20
    )
    found = {
        Path(row["path"]).name: row
        for row in ray.data.read_parquet(os.path.abspath("small")).take_all()
    }
    assert len(found) == len(FILES)
    assert [name for name, row in found.items() if row["error"]] == ["7.jpg"]
    assert jetpeg.info(found["9.jpg"]["bytes"]).height == 20
