import csv
import json

import pytest

import rnp_policies
from experiments.autoland.command import main
from rnp_policies.autoland import Autoland


def test_it_designs_trains_lands_and_reports(tmp_path, capsys):
    pytest.importorskip("slycot")
    small = ["network.hidden=[4]", "training_seeds=1", "rivals=null", "attempts=null", "plant.height_m=300"]
    main([*small, "landings=3", "side_landings=1", "jobs=1", f"hydra.run.dir={tmp_path}"])

    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["episodes"], metrics["success_rate"]) == (3, 1.0)
    assert [row["coupler"] for row in metrics["accuracy"]][:3] == ["conventional", "H-infinity", "NN4 (flown)"]
    with (tmp_path / "flights.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3 + 8
    worst_mps = max(float(row["touchdown_sink_mps"]) for row in rows[:3])
    assert worst_mps == pytest.approx(metrics["landings"][0]["worst_sink_mps"], rel=1e-8)  # nine digits are written
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == 6
    assert "3 of 3 landings were safe" in page and "3 of 3 landings were safe" in capsys.readouterr().out
    assert rnp_policies.load(tmp_path).about["recipe"]["hidden"] == [4]
    assert isinstance(rnp_policies.load(tmp_path / "hinf.npz"), Autoland)


def test_failures_are_counted_by_their_cause(tmp_path):
    main(["policy=autoland", "landings=2", "side_landings=0", "runway.length_ft=900", f"hydra.run.dir={tmp_path}"])
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["success_rate"], metrics["fuel_lb_mean"]) == (0, None)
    assert metrics["landings"][0]["failures"] == "2 overflew"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("plant.speed_kt=120", "does not trim"),
        ("plant.speed_kt=141", "cannot flare"),
        ("runway.glide_angle_deg=20", "does not trim"),
        ("runway.elevation_ft=high", "runway.elevation_ft must be a number"),
        ("hinf.effort_per_deg=0", "effort_per_deg must be|needs python-control"),
        ("network.inputs=[u,height]", "unknown network input 'height'"),
        ("network.hidden=[500]", "hidden must be"),
        ("+rivals.mine={neurons:3}", "unknown network field 'neurons'"),
        ("landings=0", "landings must be"),
        ("policy=pid", "not an autoland"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(override, message, tmp_path):
    with pytest.raises(SystemExit, match=f"^error: .*({message})"):
        main([override, f"hydra.run.dir={tmp_path / 'run'}"])
    assert not (tmp_path / "run").exists()
