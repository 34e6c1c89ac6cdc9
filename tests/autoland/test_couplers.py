from dataclasses import replace

import numpy as np
import pytest

from experiments.autoland import paper_tests
from rnp_envs import InputError
from rnp_envs.assessment.flights import fly
from rnp_envs.envs.landing import LandingEnv
from rnp_envs.envs.landing_rules import Touchdown
from rnp_envs.envs.landing_starts import SAARBRUECKEN_09
from rnp_policies import load
from rnp_policies.autoland import Autoland, imitation
from rnp_policies.autoland.couplers import NetworkCoupler
from rnp_policies.autoland.imitation import Recipe, imitate
from rnp_policies.autoland.laws import Flare
from rnp_policies.autoland.plant import Disturbances, Plant

pytest.importorskip("slycot")
control = pytest.importorskip("control")
design = pytest.importorskip("rnp_policies.autoland.design")

INPUTS = ("u", "gamma", "d", "integral")
SEA_LEVEL = replace(SAARBRUECKEN_09, elevation_ft=0.0)
ON_CENTRELINE = {"weight_lb": 121_000, "height_ft": 450 / 0.3048, "offset_m": 0, "track_error_deg": 0}


@pytest.fixture(scope="module")
def plant():
    return Plant.from_jsbsim()


@pytest.fixture(scope="module")
def teacher(plant):
    return design.h_infinity(plant, design.Weights())


def test_the_phugoid_has_lanchesters_frequency(plant):
    assert np.abs(np.linalg.eigvals(plant.a)).min() == pytest.approx(2**0.5 * 9.81 / plant.airspeed_mps, rel=0.1)


def test_the_linear_loop_captures_the_slope_as_jsbsim_does(plant, teacher):
    autoland = Autoland(teacher.coupler, smooth_capture=False)
    flight, _ = fly(autoland, LandingEnv(SEA_LEVEL, "none"), 0, ON_CENTRELINE | {"path_error_m": 10})
    linear_m = plant.glide(teacher.coupler, 10.0).d_m[:400, 0]
    assert np.abs(flight["path_error_m"][:400] - linear_m).max() < 0.7


def test_the_linear_flare_lands_as_jsbsim_does(plant):
    flight, _ = fly(load("autoland"), LandingEnv(SEA_LEVEL, "none"), 0, ON_CENTRELINE | {"path_error_m": 0})
    (distance_m, sink_mps), touchdown = plant.flare(Flare()), Touchdown.of(flight)
    assert distance_m == pytest.approx(touchdown.distance_m, abs=25)
    assert sink_mps == pytest.approx(touchdown.sink_mps, abs=0.1)


def test_gamma_is_just_above_the_optimum_that_python_control_finds(plant, teacher):
    _, _, optimum, _ = control.hinfsyn(design.generalised_plant(plant, design.Weights()), 1, 1)
    assert teacher.gamma == pytest.approx(1.15 * optimum, rel=0.01)


def test_the_gain_margin_is_where_the_simulated_loop_goes_unstable(plant, teacher):
    def last_swing_m(share):
        system = teacher.coupler.system.copy()
        system[-1] *= share * 10 ** (teacher.gain_margin_db / 20)
        return np.abs(plant.glide(replace(teacher.coupler, system=system), 1.0).d_m[-200:]).max()

    assert last_swing_m(0.85) < 0.5 < 1 < last_swing_m(1.1)


def test_both_designs_cancel_a_steady_updraught(plant, teacher):
    for coupler in (teacher.coupler, design.conventional(plant).coupler):
        d_m = plant.glide(coupler, 0.0, Disturbances(updraught_mps=1.0)).d_m
        assert d_m.max() > 1 > 0.1 > abs(d_m[-1, 0])


def test_an_ill_posed_design_is_refused(plant):
    with pytest.raises(InputError, match="effort_per_deg"):
        design.Weights(effort_per_deg=0)
    with pytest.raises(InputError, match="ill-posed"):
        design.h_infinity(replace(plant, b=0 * plant.b), design.Weights())


def test_the_jacobian_matches_finite_differences():
    rng = np.random.default_rng(0)
    layers = [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in ((3, 4), (4, 2), (2, 1))]
    inputs, columns = rng.normal(size=(5, 3)), []
    before = imitation._activations(layers, inputs)[-1][:, 0]
    for array in (array for layer in layers for array in layer):
        for index in np.ndindex(array.shape):
            array[index] += 1e-7
            columns.append((imitation._activations(layers, inputs)[-1][:, 0] - before) / 1e-7)
            array[index] -= 1e-7
    assert imitation._jacobian(layers, inputs) == pytest.approx(np.transpose(columns), abs=1e-5)


def test_a_linear_fit_recovers_a_linear_teacher(plant):
    gains = np.array([[0.02], [-10.0], [-0.2], [0.0], [-0.01]])
    student = imitate(plant, NetworkCoupler(((gains, np.zeros(1)),)), Recipe(INPUTS, hidden=(), decay=0), seed=0)
    assert student.coupler.layers[0][0] == pytest.approx(gains, abs=1e-6)


def test_a_fresh_network_is_as_accurate_and_as_robust_as_required(plant, teacher):
    student = imitate(plant, teacher.coupler, Recipe(INPUTS, (11, 11, 11)), seed=123)
    (row,) = paper_tests.training_seeds(plant, teacher.coupler, {123: student})
    assert row["largest_gap_m"] <= 0.05
    assert row["scaled_gap_m"] < 0.5
    assert 0.8 <= row["least_deviation_ratio"] <= row["most_deviation_ratio"] <= 1.2


def test_a_network_that_cannot_see_d_keeps_a_change_of_offset(plant, teacher):
    recipe = Recipe(("u", "gamma"), (5, 3), offsets_m=(70,), enriched=False)
    taught_m, shifted_m = paper_tests.gaps_m(plant, imitate(plant, teacher.coupler, recipe, 0).coupler, (70, 100))
    assert shifted_m - taught_m == pytest.approx(30)  # the paper's Figure 8
