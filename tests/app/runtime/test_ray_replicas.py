"""What is decided about replicas before anything reaches Ray."""

import pytest

from babygen_eval.generate.on_ray import cluster_loader
from babygen_eval.runtime.ray_replicas import plan_replicas
from babygen_eval.scoring.versions import code_version
from babygen_eval.tasks.errors import InputError


@pytest.mark.parametrize(
    ("nodes", "device", "asked", "expected"),
    [
        ([{"CPU": 8, "GPU": 4}, {"CPU": 8, "GPU": 2}, {}], "auto", None, (6, {"num_gpus": 1, "num_cpus": 0})),
        ([{"CPU": 8}], "cuda", 4, (4, {"num_gpus": 1, "num_cpus": 0})),
        ([{"CPU": 8}, {"CPU": 8}, {}], "auto", None, (2, {"num_cpus": 8})),
        ([{"CPU": 8, "GPU": 1}, {"CPU": 8}], "cpu", 3, (3, {"num_cpus": 4})),
        ([{"CPU": 2}], "auto", 5, (5, {"num_cpus": 1})),
        ([{}], "auto", None, (1, {"num_cpus": 1})),
    ],
)
def test_replicas_fit_the_cluster(nodes, device, asked, expected):
    assert plan_replicas(nodes, device, asked) == expected


def test_devices_that_a_cluster_cannot_give_are_refused():
    with pytest.raises(InputError, match="the cluster has no GPU"):
        plan_replicas([{"CPU": 8}], "cuda", None)
    with pytest.raises(InputError, match="its own GPU"), cluster_loader("local", "cuda:1", None, code_version, print):
        pass
