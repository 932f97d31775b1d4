"""The light around the gaze at each model step."""

import math

import numpy as np

from livepupil.compiled import Record, kernel
from livepupil.light.regions import REGION_MAP, gaze_tangents, light_around_gaze, map_regions
from livepupil.pipeline.light_queue import GRID_CELLS, MAX_CD_M2, STALE_FROM, TIME, VIEW
from livepupil.signals import LIGHT_CHANNELS, REGIONS, STEP_RATE_HZ, Floats, Luminances

STALE_S, EYE_LATE, GAZE_X, GAZE_Y = range(REGIONS, len(LIGHT_CHANNELS))
RECORDED = len(LIGHT_CHANNELS)
# Times that are equal on paper may differ by rounding, and must not fall on either side of a step by chance.
ROUNDING_S = 1e-6
# Smaller movements are tracker noise; following them would make a still picture flicker.
GAZE_DEAD_BAND = math.tan(math.radians(1.0))

SEEING = np.dtype(
    [
        ("ambient_cd_m2", "f8"),
        ("field_of_view", "f8", (4,)),
        ("map", REGION_MAP),
        ("seen_row_s", "f8"),
        ("known_until_s", "f8"),
        ("ever_known", "?"),
        ("channels", "f8", (len(LIGHT_CHANNELS),)),
    ],
    align=True,
)


@kernel
def _is_luminance(values: Luminances) -> bool:
    sound = True
    for index in range(len(values)):
        sound &= (values[index] >= 0) & (values[index] <= MAX_CD_M2)
    return sound


@kernel
def is_uniform(channels: Floats) -> bool:
    uniform = True
    for region in range(REGIONS):
        uniform &= channels[region] == channels[0]
    return uniform


@kernel
def aim(seeing: Record, gaze_x: float, gaze_y: float) -> None:
    """Take a new gaze (NaN if lost), unless it is too near the present one."""
    view, channels = seeing.field_of_view, seeing.channels
    across, down = (gaze_x - channels[GAZE_X]) * (view[1] - view[0]), (gaze_y - channels[GAZE_Y]) * (view[3] - view[2])
    if math.hypot(across, down) > GAZE_DEAD_BAND:
        channels[GAZE_X], channels[GAZE_Y] = np.float32(gaze_x), np.float32(gaze_y)


@kernel
def _follow_gaze(seeing: Record) -> bool:
    """Map the regions again if the gaze or the display has moved; return whether it had."""
    region_map = seeing.map
    x, y = gaze_tangents(seeing.field_of_view, seeing.channels[GAZE_X], seeing.channels[GAZE_Y])
    moved = x != region_map.gaze[0] or y != region_map.gaze[1]
    for edge in range(4):
        moved |= region_map.field_of_view[edge] != seeing.field_of_view[edge]
        region_map.field_of_view[edge] = seeing.field_of_view[edge]
    if moved:
        region_map.gaze[0], region_map.gaze[1] = x, y
        map_regions(region_map)
    return moved


@kernel
def look(seeing: Record, time_s: float, origin_s: float, info: Floats, values: Luminances, cursor: Record) -> None:
    """Bring `channels` up to `time_s`. Light that is unknown holds its last value and grows stale."""
    channels, width = seeing.channels, values.shape[1]
    # The first steps look back to before the first sample, where a recording has no light yet.
    reach_s = time_s + 0.5 / STEP_RATE_HZ if width == RECORDED else max(time_s, origin_s) + ROUNDING_S
    while cursor[0] + 1 < cursor[1] and info[cursor[0] + 1, TIME] <= reach_s:
        cursor[0] += 1
    row = cursor[0]
    if row < cursor[1] and info[row, TIME] <= reach_s:
        fresh = info[row, TIME] != seeing.seen_row_s
        if width == RECORDED and fresh:
            seeing.seen_row_s, seeing.known_until_s = info[row, TIME], time_s - values[row, STALE_S]
            seeing.ever_known |= values[row, STALE_S] == 0
            for channel in range(RECORDED):
                channels[channel] = values[row, channel]
            return
        if width != RECORDED and (not fresh or _is_luminance(values[row])):
            seeing.seen_row_s, seeing.known_until_s = info[row, TIME], info[row, STALE_FROM]
            seeing.ever_known |= time_s <= seeing.known_until_s
            for edge in range(4):
                seeing.field_of_view[edge] = info[row, VIEW + edge]
            if width != GRID_CELLS:
                for region in range(REGIONS):
                    channels[region] = values[row, region if width > 1 else 0]
            elif _follow_gaze(seeing) or fresh:
                light_around_gaze(seeing.map, values[row], seeing.ambient_cd_m2, channels[:REGIONS])
        else:
            seeing.known_until_s = min(seeing.known_until_s, info[row, TIME])
    channels[STALE_S] = min(max(time_s - seeing.known_until_s, 0.0), 1e6)
    for channel in range(RECORDED):  # as the light outlet stores them, so that replay is exact
        channels[channel] = np.float32(channels[channel])
