import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pyproj import Transformer

from rnp_envs.errors import InputError
from rnp_envs.procedures import terrain as terrain_module
from rnp_envs.procedures.checks import check_procedure
from rnp_envs.procedures.geometry import Map, distances_to_go_m, draw_legs
from rnp_envs.procedures.ground import highest_ground, least_clearance
from rnp_envs.procedures.loading import load_procedure
from rnp_envs.procedures.minima import assess_minima
from rnp_envs.procedures.obstacle import Obstacle
from rnp_envs.procedures.obstacles import assess_obstacles
from rnp_envs.procedures.procedure import WGS84
from rnp_envs.procedures.terrain import read_terrain

rasterio = pytest.importorskip("rasterio")

SAMPLES = Path(__file__).parents[3] / "shared" / "terrain"
ROUTE = load_procedure("1-landing")
CHART, SHAPES = draw_legs(ROUTE)
WEST, NORTH, STEP = 6.4, 49.4, 0.001  # of a grid of 400 by 800 that covers the route


def write(path, heights, west=WEST, north=NORTH, step=STEP, crs="EPSG:4326", unit=None, **profile):
    transform = rasterio.Affine(step, 0, west, 0, -step, north)
    rows, columns = heights.shape
    with rasterio.open(path, "w", "GTiff", columns, rows, 1, crs, transform, heights.dtype, **profile) as file:
        file.write(heights, 1)
        if unit:
            file.set_band_unit(1, unit)
    return path


def place(leg, along_m, offset_m=0):
    return CHART.lat_lon_deg(*SHAPES[leg].point(along_m, offset_m))


def plain(*hills):
    heights = np.full((400, 800), 300, dtype="int16")
    for (lat_deg, lon_deg), height_m in hills:
        heights[int((NORTH - lat_deg) / STEP), int((lon_deg - WEST) / STEP)] = height_m
    return heights


def verdicts(path):
    findings = check_procedure(ROUTE, terrain=read_terrain(path))
    return [finding.verdict for finding in findings if finding.check == "terrain clearance"]


@pytest.mark.parametrize(("leg", "height_m"), [(0, 402), (1, 552), (3, 560)])
def test_one_cell_fails_its_leg_and_is_named(tmp_path, leg, height_m):
    hill = place(leg, 4500, 200)
    terrain = read_terrain(write(tmp_path / "a.tif", plain((hill, height_m))))
    (failed,) = (each for each in assess_obstacles(ROUTE, None, terrain=terrain).findings if each.verdict == "fail")
    assert (failed.check, failed.where) == ("terrain clearance", ROUTE.leg_name(leg))
    lat_deg, _, lon_deg, _ = failed.reason.removeprefix(f"Terrain of {height_m / 0.3048:,.0f} ft at ").split()[:4]
    assert (float(lat_deg), float(lon_deg)) == pytest.approx(hill, abs=STEP / 2)


@pytest.mark.parametrize(("void", "profile"), [(-32768, {}), (0, {"nodata": 0})])
def test_a_void_is_not_assessed_unless_another_file_fills_it(tmp_path, void, profile):
    write(tmp_path / "a.tif", plain((place(0, 3000, 2000), void)), **profile)
    assert verdicts(tmp_path) == ["not assessed", "pass", "pass", "pass"]
    write(tmp_path / "b.tif", plain())
    assert verdicts(tmp_path) == ["pass"] * 4


def test_a_missing_tile_is_not_assessed(tmp_path):
    seam = int((place(1, 5000)[1] - WEST) / STEP)
    write(tmp_path / "west.tif", plain()[:, :seam])
    assert verdicts(tmp_path) == ["pass", *["not assessed"] * 3]
    assert not assess_minima(ROUTE, terrain=read_terrain(tmp_path)).is_assessed
    write(tmp_path / "east.TIFF", plain()[:, seam:], west=WEST + seam * STEP)
    assert verdicts(tmp_path) == ["pass"] * 4


def test_a_file_that_disagrees_with_the_runway_cautions(tmp_path):
    terrain = read_terrain(write(tmp_path / "a.tif", plain(), unit="ft"))
    (caution,) = (each for each in check_procedure(ROUTE, terrain=terrain) if each.check == "terrain data")
    assert (caution.verdict, caution.value) == ("caution", pytest.approx(1022 - 300))


@pytest.mark.parametrize("is_zipped", [False, True])
def test_srtm_cells_are_centred_on_whole_degrees(tmp_path, is_zipped):
    heights = np.zeros((1201, 1201), dtype=">i2")
    heights[600, 300] = 1000
    heights[0, 0] = -32768
    if is_zipped:
        with zipfile.ZipFile(tmp_path / "S10W072.hgt.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("S10W072.hgt", heights.tobytes())
    else:
        heights.tofile(tmp_path / "S10W072.hgt")
    terrain = pickle.loads(pickle.dumps(read_terrain(tmp_path)))
    found_ft = terrain.elevations_ft(
        [-9.5, -9.5, -9.5, -9, -11], [-71.75 - 0.4 / 1200, -71.75, -71.75 + 0.6 / 1200, -72, -72]
    )
    assert found_ft == pytest.approx([1000 / 0.3048, 1000 / 0.3048, 0, np.nan, np.nan], nan_ok=True)


def test_a_fine_projected_grid_in_feet_keeps_its_peak(tmp_path):
    hill = place(1, 4500)
    east_m, north_m = Transformer.from_crs(4326, 32632).transform(*hill)
    heights = np.full((301, 301), 1000, dtype="float32")
    heights[150, 150] = 2222
    path = write(tmp_path / "a.tif", heights, east_m - 150.5, north_m + 150.5, 1, "EPSG:32632", unit="ft")
    (found,) = assess_obstacles(ROUTE, None, terrain=read_terrain(path)).legs
    assert found.obstacle.top_ft == pytest.approx(2222)
    assert WGS84.inv(*hill[::-1], found.obstacle.lon_deg, found.obstacle.lat_deg)[2] < 23


def test_a_grid_may_cross_the_date_line(tmp_path):
    terrain = read_terrain(write(tmp_path / "a.tif", np.array([[1, 2]], dtype="int16"), 179, 1, 1, unit="ft"))
    assert list(terrain.elevations_ft([0.5, 0.5], [179.5, -179.5])) == [1, 2]
    assert terrain.grid(Map(0.5, 180), (-1000, -1000, 1000, 1000), size=2).elevations_ft.tolist() == [[1, 2], [1, 2]]


def test_the_profile_shows_the_highest_ground_across_the_area(tmp_path):
    terrain = read_terrain(write(tmp_path / "a.tif", plain((place(1, 4500, 1500), 500))))
    profile = highest_ground(ROUTE, terrain)
    assert profile.beneath_ft == pytest.approx(300 / 0.3048)
    assert (profile.highest_ft.min(), profile.highest_ft.max()) == pytest.approx((300 / 0.3048, 500 / 0.3048))
    assert profile.to_go_m[profile.highest_ft.argmax()] == pytest.approx(distances_to_go_m(SHAPES)[1] - 4500, abs=150)


def test_a_tracks_least_clearance_is_found_between_its_samples(tmp_path):
    terrain = read_terrain(write(tmp_path / "a.tif", plain((place(1, 1200), 600))))
    track = (*np.transpose([place(1, along_m) for along_m in (0, 1000, 2000)]), [3000, 2500, 2500])
    masts = [Obstacle("under", "", *place(1, 500, 49), 2400), Obstacle("beside", "", *place(1, 500, 60), 9000)]
    by_ground = least_clearance(*track, terrain=terrain)
    assert (by_ground.clearance_ft, by_ground.sample, by_ground.is_complete) == (pytest.approx(531.5, abs=0.1), 1, True)
    by_mast = least_clearance(*track, masts, terrain)
    assert (by_mast.obstacle.name, by_mast.clearance_ft) == ("under", pytest.approx(350, abs=6))
    assert least_clearance(*track, masts[1:]) is least_clearance(*track, [Obstacle("far", "", 0, 0, 0)]) is None


def test_what_is_no_local_terrain_is_refused(tmp_path, monkeypatch):
    def refuses(path, message):
        with pytest.raises(InputError, match=message):
            read_terrain(path).elevations_ft([49.2], [6.8])

    refuses(tmp_path, "no terrain file")
    refuses(tmp_path / "missing.tif", "no such file")
    whole = write(tmp_path / "whole.tif", plain())
    source = f"<SimpleSource><SourceFilename>{whole}</SourceFilename></SimpleSource>"
    for name in ("mosaic.vrt", "mosaic.tif", "N49E006.hgt"):
        text = f'<VRTDataset rasterXSize="1" rasterYSize="1"><VRTRasterBand>{source}</VRTRasterBand></VRTDataset>'
        (tmp_path / name).write_text(text)
        refuses(tmp_path / name, "not a terrain file|neither a GeoTIFF")
    (tmp_path / "cut.tif").write_bytes(whole.read_bytes()[:100_000])
    refuses(tmp_path / "cut.tif", "damaged")
    refuses(write(tmp_path / "nowhere.tif", plain(), crs=None), "where it lies")
    refuses(write(tmp_path / "picture.tif", plain().astype("uint8")), "a picture")
    refuses(write(tmp_path / "state.tif", plain(), step=100, crs="EPSG:2227"), "have no unit")
    transform = rasterio.Affine(STEP, 0, WEST, 0, -STEP, NORTH)
    rasterio.open(
        tmp_path / "huge.tif", "w", "GTiff", 20_000, 20_000, 1, "EPSG:4326", transform, "int16", sparse_ok=True
    ).close()
    refuses(tmp_path / "huge.tif", "400,000,000 cells, over the limit")
    monkeypatch.setattr(terrain_module, "MAX_CELLS_READ", 1000)
    refuses(whole, "use a coarser grid")


def test_flying_loads_neither_shapely_nor_rasterio():
    code = """
import sys, gymnasium, rnp_envs
gymnasium.make("RNP/Approach-v0").reset()
sys.exit(bool({"shapely", "rasterio"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the samples")
def test_missoulas_arc_avoids_the_hill_that_a_straight_final_meets():
    terrain = read_terrain(SAMPLES / "KMSO.tif")
    published = load_procedure(SAMPLES / "KMSO.424", "KMSO", "H30", "PIXXI")
    findings = [each for each in check_procedure(published, terrain=terrain) if "clearance" in each.check]
    final = [published.leg_name(index) for index in range(published.faf_index, len(published.legs))]
    assert [each.verdict for each in findings if each.where in final] == ["pass"] * 3
    assert "fail" not in {each.verdict for each in findings}

    runway = published.runway
    to_go_m = distances_to_go_m(draw_legs(published)[1])[published.faf_index]
    lon_deg, lat_deg, _ = WGS84.fwd(runway.lon_deg, runway.lat_deg, runway.heading_deg + 180, to_go_m)
    faf = replace(published.fixes[published.faf_index], lat_deg=lat_deg, lon_deg=lon_deg)
    straight = replace(published, first_fix=faf, legs=published.legs[-1:])
    (failed,) = (each for each in assess_obstacles(straight, None, terrain=terrain).findings if each.verdict == "fail")
    assert "46.85" in failed.reason and "113.96" in failed.reason
