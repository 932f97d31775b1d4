import subprocess
import sys

import numpy as np
import pylsl
import pytest
from pylsl import local_clock

from livepupil.errors import LivepupilError
from livepupil.outputs.grid_outlet import GridOutlet
from livepupil.settings import Settings
from livepupil.signals import Light
from livepupil.sources.light.stream_format import hold_of, read_layout, stream_light
from tests.daemon.harness import unique
from tests.sources.light.watching import Watched
from tests.support import ROOT, wait_until


def outlet_of(name, channels=1, channel_format="float32"):
    return pylsl.StreamOutlet(pylsl.StreamInfo(name, "Luminance", channels, 0, channel_format, name))


def send(outlet, stream, value, delay_s=0.0):
    """Send one value, and return it as it was read."""
    wait_until(outlet.have_consumers)
    before = len(stream.poll().lights)
    outlet.push_sample([value], local_clock() - delay_s)
    wait_until(lambda: len(stream.poll().lights) > before)
    return stream.lights[before]


def test_a_value_at_rate_0_holds_only_while_it_is_timely_and_its_sender_lives():
    name = unique("lamp")
    with Watched(f"lsl:{name}") as stream:
        stream.problem("Start its sender")
        outlet = outlet_of(name, channel_format="int32")
        late = send(outlet, stream, 20, delay_s=0.6)
        assert (late.cd_m2.tolist(), late.hold_s < 0.2) == ([20], True)
        stream.event("light_late")
        stream.event("light_normal")  # nothing newer has come, so that value is the present light
        assert (stream.poll().lights[-1].cd_m2.tolist(), stream.lights[-1].hold_s) == ([20], np.inf)

        assert np.isnan(send(outlet, stream, -1).cd_m2).all()
        assert "negative" in stream.event("light_lost").details["message"]
        send(outlet, stream, 30)
        stream.event("light_found")

        del outlet
        assert "has gone" in stream.event("light_lost").details["message"]
        assert np.isnan(stream.poll().lights[-1].cd_m2).all()
        assert send(outlet_of(name), stream, 40).cd_m2.tolist() == [40]


def test_a_grid_comes_back_with_its_shape_times_and_hold():
    name, grids = unique("grid"), np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    outlet = GridOutlet(name, aspect=1.5, hold_s=0.3, shape=(3, 4))
    with Watched(f"lsl:{name}") as stream:
        wait_until(outlet.have_consumers)
        time_s = local_clock() + np.array([0, 0.01, 0.02])
        outlet.push(Light(time_s[:2], grids))
        outlet.push(Light(time_s[2:], np.float32([np.nan])))
        stream.problem("NaN")
    received = np.concatenate([light.cd_m2 for light in stream.poll().lights])
    np.testing.assert_array_equal(received, [*grids, np.full((3, 4), np.nan)])
    assert np.concatenate([light.time_s for light in stream.lights]) == pytest.approx(time_s, abs=1e-3)
    assert (stream.lights[0].aspect, stream.lights[0].hold_s) == (1.5, 0.3)


def test_the_example_sender_speaks_the_format():
    name = unique("engine")
    with subprocess.Popen([sys.executable, ROOT / "examples/engine_light.py", name]) as sender:
        try:
            with Watched(f"lsl:{name}", headset="vive-pro") as stream:
                grid = stream.light().cd_m2[-1]
        finally:
            sender.kill()
    assert grid.shape == (18, 32)
    assert grid[:9].max() > 50 > 2 > grid[9:].max()  # the lamp hangs in the upper half
    assert grid[-1, 0] == 0 < grid[-1, 16]  # the headset's mask


@pytest.mark.parametrize(("channels", "channel_format", "phrase"), [(6, "float32", "no <grid>"), (1, "string", "text")])
def test_a_stream_of_something_else_is_refused(channels, channel_format, phrase):
    outlet = outlet_of(unique("other"), channels, channel_format)
    with pytest.raises(LivepupilError, match=phrase), Watched(f"lsl:{outlet.get_info().name()}") as stream:
        stream.light()


@pytest.mark.parametrize(
    ("channels", "grid", "phrase"),
    [
        (12, {"rows": "3", "columns": "5"}, "12 channels but a grid of 3 by 5"),
        (12, {"rows": "three", "columns": "4"}, "rows"),
        (12, {"rows": "3", "columns": "4", "aspect": "nan"}, "aspect"),
        (12, {"rows": "3", "columns": "4", "version": "2"}, "version"),
        (40000, {"rows": "200", "columns": "200"}, "at most 16384"),
    ],
)
def test_a_bad_description_names_its_fault(channels, grid, phrase):
    with pytest.raises(LivepupilError, match=phrase):
        read_layout("lamp", channels, grid)


def test_a_declared_rate_limits_the_hold():
    assert hold_of(None, 0) == np.inf
    assert 1 < hold_of(None, 1) < 3
    assert hold_of(None, 60) < 0.2


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1, 1e300])
def test_one_impossible_cell_makes_its_sample_unknown(bad):
    layout = read_layout("lamp", 2, {"rows": "1", "columns": "2"})
    light = stream_light(np.arange(2.0), np.array([[1, bad], [1, 2]]), layout, Settings())
    np.testing.assert_array_equal(light.cd_m2[:, 0], [[np.nan, np.nan], [1, 2]])
