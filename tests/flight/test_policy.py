import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rnp_envs import InputError, policy
from rnp_envs.features import Feature, Layout
from rnp_envs.policy import FrozenPolicy

# Written by the first release, and never to be rewritten: hidden = relu([[1, 2], [-1, 0], [0, 0.5]] x + [0, 0.5, -1]),
# action = tanh([[1, -1, 2], [0, 3, 1]] hidden + [-1, 0])
VERSION_1 = Path(__file__).parent / "data" / "policy_v1.npz"
OBSERVATIONS = np.array([[0.25, 0.5], [-1.0, 0.0]], np.float32)
OUTPUTS = np.array([[0.0, 0.75], [-2.5, 4.5]])


def rewritten(tmp_path, **changes):
    with np.load(VERSION_1) as file:
        arrays = {name: array for name, array in (dict(file) | changes).items() if array is not None}
    np.savez(tmp_path / "policy.npz", **arrays)
    return tmp_path / "policy.npz"


def test_a_version_1_file_still_loads():
    frozen = FrozenPolicy.load(VERSION_1)
    assert (frozen.features, frozen.about) == (("first", "second"), {"seed": 3})
    assert frozen.predict(OBSERVATIONS)[0] == pytest.approx(np.tanh(OUTPUTS))
    assert frozen.predict(OBSERVATIONS[0])[0] == pytest.approx(np.tanh(OUTPUTS[0]))


def test_it_is_saved_to_and_loaded_from_a_runs_folder(tmp_path):
    replace(FrozenPolicy.load(VERSION_1), head="argmax").save(tmp_path / "policy.npz")
    assert FrozenPolicy.load(tmp_path).predict(OBSERVATIONS)[0].tolist() == OUTPUTS.argmax(axis=1).tolist()


@pytest.mark.parametrize("content", [b"", b"text", VERSION_1.read_bytes()[:900], pickle.dumps({}), None])
def test_a_corrupt_or_missing_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "policy.npz").write_bytes(content)
    with pytest.raises(InputError, match=r"cannot read .*policy\.npz"):
        FrozenPolicy.load(tmp_path)


def test_a_damaged_stream_or_an_absurd_shape_is_named(tmp_path):
    path = tmp_path / "policy.npz"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("format_version.npy", "w") as entry:
        np.lib.format.write_array_header_1_0(entry, {"descr": "<f4", "fortran_order": False, "shape": (10**15,)})
    whole = path.read_bytes()
    stream_start = whole.index(b".npy") + len(".npy")
    for content in (whole, whole[:stream_start] + b"\xff" + whole[stream_start + 1 :]):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"cannot read .*policy\.npz"):
            FrozenPolicy.load(path)


def test_a_pickle_inside_is_not_run(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with pytest.raises(InputError, match="cannot read"):
        FrozenPolicy.load(rewritten(tmp_path, weights_0=np.array([MakesAFile()])))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"format_version": None}, "cannot read"),
        ({"biases_0": np.full(3, np.nan)}, "not finite"),
        ({"weights_1": np.ones((2, 5))}, "does not hold"),
        ({"header": "{}"}, "does not hold"),
    ],
)
def test_other_contents_are_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        FrozenPolicy.load(rewritten(tmp_path, **changes))


def test_an_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(policy, "MAX_POLICY_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        FrozenPolicy.load(VERSION_1)


def test_the_wrong_features_are_refused():
    frozen = FrozenPolicy.load(VERSION_1)
    frozen.require(["first", "second"], "the pilot")
    with pytest.raises(InputError, match="second, third"):
        frozen.require(["first", "third"], "the pilot")
    with pytest.raises(InputError, match="their order"):
        frozen.require(["second", "first"], "the pilot")
    with pytest.raises(InputError, match="takes 2 features"):
        frozen.predict(np.zeros(3, np.float32))


def test_a_layout_decodes_what_it_encodes_up_to_seven_scales():
    layout = Layout(Feature("small", 0.1, float), Feature("large", 100.0, float))
    batch = np.array([layout.encode([0.05, -250]), layout.encode([1e9, 0])])
    assert layout.decode(batch[0]) == pytest.approx({"small": 0.05, "large": -250}, rel=1e-5)
    assert layout.decode(batch)["small"] == pytest.approx([0.05, 0.7], rel=0.02)
