"""Data sheets as users write them."""

from pathlib import Path

import pytest

from rnp_envs import InputError, load_aircraft
from rnp_envs.flight import fleet
from rnp_envs.flight.fleet import FLEET, sheet_text

SHEETS = Path(fleet.__file__).parent / "sheets"
A320 = (SHEETS / "a320.yaml").read_text(encoding="utf-8")


def load(tmp_path, *changes, text=A320, encoding="utf-8"):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    (tmp_path / "sheet.yaml").write_bytes(text.encode(encoding))
    return load_aircraft(tmp_path / "sheet.yaml")


@pytest.mark.parametrize("name", FLEET)
def test_a_bundled_sheet_passes_the_checks_of_a_users_and_survives_saving(name, tmp_path):
    assert load_aircraft(SHEETS / f"{name}.yaml") == load_aircraft(name.upper())
    assert load(tmp_path, text=sheet_text(load_aircraft(name))) == load_aircraft(name)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("145505", "145,505"),
        ("145505", "145 505 lb"),
        ("145505", "1.45505E+05"),
        ("static_lb: 16859", "static_lb: 16,859"),
        ("static_lb: 2858.8", "static_lb: 2858,8"),
        ("per_kt: -14.733", "per_kt: \N{MINUS SIGN}14,733"),
        ("0.935", "0,935"),
        ("122.6", "122.6 m²"),
        ("reference_speed_kt: 136", "Reference_Speed_Kt: '136 kt'"),
        ("flaps_deg: 10", "flaps_deg: 010"),
        ("Airbus A320", "Airbus\N{NO-BREAK SPACE}A320"),
        ("category: C", "category: c"),
        ("gear: true", "gear: Yes"),
        ("name: a320", "format_version: 1\nceiling_ft:\nname: a320"),
    ],
)
def test_a_value_may_be_typed_in_many_ways(clean, typed, tmp_path):
    assert load(tmp_path, clean, typed) == load_aircraft("a320")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_may_be_saved_on_windows(encoding, tmp_path):
    sheet = load(tmp_path, "Airbus A320", "Aérospatiale", text=A320.replace("\n", "\r\n"), encoding=encoding)
    assert (sheet.title, sheet.stages) == ("Aérospatiale", load_aircraft("a320").stages)


@pytest.mark.parametrize(
    ("clean", "typed", "reason"),
    [
        ("span_m", "wingspan_m", "unknown key 'wingspan_m'; choose from .*span_m"),
        ("spool_s", "spool", "engine: unknown key 'spool'; choose from count, spool_s"),
        ("chord_m: 4.19", "", "chord_m is missing"),
        ("chord_m: 4.19", "chord_m: 4.19\nchord_m: 5", "'chord_m' is given twice"),
        ("34.1", "112 ft", "span_m: should be a valid number, not '112 ft'"),
        ("34.1", "nan", "span_m: should be a finite number"),
        ("lift_share: 0.72", "lift_share: 72", "stages: number 2: lift_share: should be less than or equal to 1"),
        ("27000", "27.000", "rated_thrust_lb: '27.000' is ambiguous"),
        ("27000", "120", "rated_thrust_lb: should be greater"),
        ("  rated_thrust_lb: 27000", "", "engine: give either"),
        ("name: a320", "format_version: 2\nname: a320", "format_version"),
        ("  count", "\tcount", "line 28: not valid YAML"),
        (A320, "", "not a data sheet"),
        ("name: a320", "#" * 20_000, "limit of 20 kB"),
        ("110000", "150000", "cannot fly: min_weight_lb is above"),
        ("wing_area_m2: 122.6", "wing_area_m2: 60", "cannot fly: .*lift coefficient of 5.4"),
        ("lift_share: 0.87", "lift_share: 0.7", "cannot fly: stage 2 must have more lift"),
        ("max_speed_kt: 230", "max_speed_kt: 170", "cannot fly: stage clean cannot slow"),
        ("gear_speed_kt: 250", "gear_speed_kt: 130", "cannot fly: gear_speed_kt is too low"),
        ("entry_speed_kt: 240", "entry_speed_kt: 100", "cannot fly: entry_speed_kt"),
        ("static_lb: 16859", "static_lb: 7000", "cannot fly: its engines are too weak"),
        ("static_lb: 2858.8", "static_lb: 7000", "cannot fly: at idle it has too little drag"),
        ("per_kt: -14.733", "per_kt: -1473.3", "cannot fly: .*check their fits"),
    ],
    ids=lambda text: text[:30],
)
def test_a_sheet_that_is_mistyped_or_cannot_fly_is_refused_with_the_reason(clean, typed, reason, tmp_path):
    with pytest.raises(InputError, match=rf"^\S*sheet\.yaml: .*{reason}[^\n]*$"):
        load(tmp_path, clean, typed)


def test_aliases_that_multiply_are_refused(tmp_path):
    lines = [f"level{depth}: &level{depth} [{f'*level{depth - 1}, ' * 10}]" for depth in range(1, 10)]
    with pytest.raises(InputError, match="over the limit of 50,000 values"):
        load(tmp_path, text="\n".join(["level0: &level0 1", *lines]))


@pytest.mark.parametrize("name", ["paper", "Fleet", "a320", "b738"])
def test_an_edited_sheet_never_passes_for_a_bundled_one(name, tmp_path):
    sheet = load(tmp_path, "name: a320", f"name: {name}", "braking_mps2: 3.0", "braking_mps2: 2")
    assert (sheet.name, sheet.is_stock, sheet.braking_mps2) == (f"custom-{name.lower()}", False, 2)
    assert load(tmp_path, text=sheet_text(sheet)) == sheet


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match=r"'a380'; choose from a320, b738.*paper"):
        load_aircraft("a380")


def test_a_changed_copy_derives_its_speeds_anew():
    a320 = load_aircraft("a320")
    assert a320.approach_speed_kt(a320.max_landing_weight_lb) == 141
    assert a320.model_copy(update={"reference_speed_kt": 130}).approach_speed_kt(a320.max_landing_weight_lb) == 135
